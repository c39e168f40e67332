"""The guard on addresses. Resolver and transport are fakes, so nothing here opens a connection."""

import socket

import httpx
import pytest

from labelgap.sources.net import pacing
from labelgap.sources.net.addresses import is_public
from tests.sources.online import fetched, keys

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"


class Web:
    """Answers each look-up of a name with the next of its lists of addresses, and then with the last."""

    def __init__(self, names, redirects=None, dead=()):
        self.names, self.redirects, self.dead = names, redirects or {}, dead
        self.requests = []

    async def resolve(self, host):
        if host not in self.names:
            raise socket.gaierror
        answers = self.names[host]
        return answers.pop(0) if len(answers) > 1 else answers[0]

    def answer(self, request):
        self.requests.append(request)
        if request.url.host in self.dead:
            raise httpx.ConnectError("")
        if target := self.redirects.get(request.url.path):
            return httpx.Response(302, headers={"Location": target})
        return httpx.Response(200, html="<p>Zorva gave me hiccups.</p>", headers={"Set-Cookie": "a=1"})

    def fetch(self, url, trusted_hosts="", **settings):
        transport = httpx.MockTransport(self.answer)
        return fetched(
            url, trusted_hosts=trusted_hosts, transport=transport, resolver=self.resolve, **settings
        )

    @property
    def visited(self):
        return {request.url.host for request in self.requests}


@pytest.fixture(autouse=True)
def spacing(monkeypatch):
    asked = []

    async def wait_turn(host, interval):
        asked.append((host, interval))

    monkeypatch.setattr(pacing, "wait_turn", wait_turn)
    return asked


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *(
            "192.0.0.100",
            "198.18.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "::",
            "::1",
            "fe80::1%eth0",
            "fc00::1",
        ),
        *("fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1"),
        *("2002:a00:1::", "2001::1", "2001:db8::1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", [PUBLIC, OTHER_PUBLIC, f"64:ff9b::{PUBLIC}"])
def test_public_addresses(address):
    assert is_public(address)


def test_the_request_goes_to_the_checked_address_under_its_name(spacing):
    web = Web({"site.test": [[PUBLIC]]})
    assert keys(web.fetch("https://site.test:8443/a?b=1")) == ["url:https://site.test:8443/a?b=1"]
    request = web.requests[-1]
    assert str(request.url) == f"https://{PUBLIC}:8443/a?b=1"
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == ("site.test:8443", "site.test")
    assert "Cookie" not in request.headers
    assert spacing == [("site.test", 1)] * 2


@pytest.mark.parametrize(
    ("host", "addresses"),
    [
        ("site.test", ["10.0.0.1"]),
        ("site.test", [PUBLIC, "::1"]),
        ("167772161", ["10.0.0.1"]),
        ("10.0.0.1", ["10.0.0.1"]),
    ],
)
def test_a_private_host_is_never_asked(host, addresses):
    web = Web({host: [addresses]})
    result = web.fetch(f"http://{host}/")
    assert (result.dropped, web.requests) == ({"not public": 1}, [])
    assert "LABELGAP_TRUSTED_HOSTS" in result.reason


def test_a_name_that_changes_its_answer_gains_nothing():
    web = Web({"site.test": [[PUBLIC], ["10.0.0.1"]]})
    assert (web.fetch("http://site.test/").dropped, web.visited) == ({"not public": 1}, {PUBLIC})


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_each_redirect_is_checked(path):
    web = Web({"site.test": [[PUBLIC]], "inside.test": [["10.0.0.1"]]}, {path: "http://inside.test/x"})
    assert (web.fetch("http://site.test/").dropped, web.visited) == ({"not public": 1}, {PUBLIC})


def test_a_relative_redirect_stays_on_the_name():
    web = Web({"site.test": [[PUBLIC]]}, {"/": "/new"})
    assert keys(web.fetch("http://site.test/")) == ["url:http://site.test/new"]


def test_trust_covers_one_name_and_not_where_it_leads():
    web = Web({"inside.test": [["10.0.0.1"]]}, {"/out": "http://inside.test/"})
    assert web.fetch("http://wiki.test/", "other.test, Wiki.test").status == "ok"
    assert web.fetch("http://wiki.test/out", "wiki.test").dropped == {"not public": 1}
    assert web.visited == {"wiki.test"}


def test_a_second_address_is_tried():
    assert (
        Web({"site.test": [[OTHER_PUBLIC, PUBLIC]]}, dead=[PUBLIC]).fetch("http://site.test/").status == "ok"
    )


@pytest.mark.parametrize(
    ("url", "settings", "reason"),
    [
        ("http://nowhere.test/", {}, "unknown host name"),
        ("http://nowhere.test/", {"offline": True}, "offline"),
        ("file:///notes.txt", {}, "not an http"),
    ],
)
def test_links_that_lead_nowhere(url, settings, reason):
    web = Web({})
    assert reason in web.fetch(url, **settings).reason
    assert web.requests == []
