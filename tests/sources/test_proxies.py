"""Real proxies and sites on loopback, with a fake resolver. No public or private address is connected to."""

import socket
import threading

import httpx
import pytest

from labelgap.core.errors import ServiceError
from labelgap.sources.net import addresses, fetcher
from labelgap.sources.net.http import resolve
from labelgap.sources.net.proxies import proxy_for
from tests.product import labelgap
from tests.proxies import HttpProxy, SocksProxy
from tests.servers import Site, html_page, redirect
from tests.sources.online import fetched, keys, run

# From the documentation ranges, which lead nowhere. A fixture lets the first pass as public.
PUBLIC, PRIVATE = "203.0.113.7", "192.0.2.7"
PAGES = {"/": html_page("Page", "Zorva gave me hiccups.")}
LOGIN = ("ward", "pass/w@rd-17")
SETTING = "LABELGAP_PROXY_BLOCKS_PRIVATE"
both_kinds = pytest.mark.parametrize("kind", [HttpProxy, SocksProxy])


@pytest.fixture(autouse=True)
def network(monkeypatch, authority):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    monkeypatch.setattr(fetcher, "INTERVAL", 0)
    is_public = addresses.is_public
    monkeypatch.setattr(addresses, "is_public", lambda address: address == PUBLIC or is_public(address))


@pytest.fixture
def site(authority):
    with Site(PAGES, tls=authority.server("site.test")) as site:
        yield site


@pytest.fixture
def plain():
    with Site(PAGES) as site:
        yield site


def fetch(url, names=None, trusted_hosts="", **settings):
    async def resolver(host):
        if not (address := ({"site.test": PUBLIC} if names is None else names).get(host)):
            raise socket.gaierror
        return [address]

    return fetched(url, trusted_hosts=trusted_hosts, resolver=resolver, **settings)


def ask(url):
    """A service's status, or why there is none."""
    try:
        return run(lambda network: network.service("test").get(url)).status
    except ServiceError as error:
        return str(error)


@pytest.mark.parametrize(("kind", "target"), [(HttpProxy, "site.test:443"), (SocksProxy, f"{PUBLIC}:443")])
@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "all_proxy"])
def test_a_page_goes_through_the_proxy(monkeypatch, site, kind, target, variable):
    with kind({target: site}, LOGIN) as proxy:
        monkeypatch.setenv(variable, proxy.url)
        assert keys(fetch("https://site.test/")) == ["url:https://site.test/"]
    assert proxy.asked == [target] * 2
    assert [request.path for request in site.requests] == ["/robots.txt", "/"]
    headers = site.requests[-1].headers
    assert (headers["Host"], headers["Proxy-Authorization"]) == ("site.test", None)


def test_the_proxy_itself_may_speak_tls(monkeypatch, authority, site):
    with HttpProxy({"site.test:443": site}, tls=authority.server("127.0.0.1")) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert (fetch("https://site.test/").status, ask("https://site.test/")) == ("ok", 200)


@both_kinds
def test_a_service_goes_through_the_proxy(monkeypatch, site, plain, kind):
    with kind({"site.test:443": site, "site.test:80": plain}, LOGIN) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert (ask("https://site.test/"), ask("http://site.test/")) == (200, 200)


@both_kinds
@pytest.mark.parametrize("blocks", [False, True])
@pytest.mark.parametrize("link", ["https://inside.test/", f"http://{PRIVATE}/", "https://site.test/out"])
def test_the_proxy_is_never_asked_for_a_private_address(monkeypatch, site, kind, blocks, link):
    site.route("/out", redirect("https://inside.test/"))
    servers = {"site.test:443": site, f"{PUBLIC}:443": site}
    with kind(servers) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        result = fetch(link, {"site.test": PUBLIC, "inside.test": PRIVATE}, proxy_blocks_private=blocks)
    assert result.dropped == {"not public": 1}
    assert set(proxy.asked) <= set(servers)


@both_kinds
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_name_that_the_proxy_finds_elsewhere_gains_nothing(monkeypatch, authority, plain, kind, scheme):
    with (
        Site(PAGES, tls=authority.server("inside.test")) as inside,
        kind({"site.test:80": plain, "site.test:443": inside}) as proxy,
    ):
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert fetch(f"{scheme}://site.test/").status == "failed"
    assert proxy.asked
    assert plain.requests + inside.requests == []


def test_a_plain_link_is_fetched_over_https_or_says_what_to_set(monkeypatch, site, plain):
    with HttpProxy({"site.test:443": site, "site.test:80": plain}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert (fetch("http://site.test/").status, plain.requests) == ("ok", [])
        del proxy.servers["site.test:443"]
        assert SETTING in fetch("http://site.test/").reason
        assert fetch("http://site.test/", proxy_blocks_private=True).status == "ok"


@both_kinds
def test_plain_http_goes_to_a_checked_address(monkeypatch, plain, kind):
    link = f"http://{PUBLIC if kind is HttpProxy else 'site.test'}/"
    with kind({f"{PUBLIC}:80": plain}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert keys(fetch(link)) == [f"url:{link}"]


@both_kinds
def test_a_name_that_only_the_proxy_knows_needs_the_operators_word(monkeypatch, site, kind):
    with kind({"site.test:443": site}) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert SETTING in fetch("https://site.test/", {}).reason
        assert proxy.asked == []
        assert fetch("https://site.test/", {}, "site.test").status == "ok"
        monkeypatch.setenv(SETTING, "true")
        assert fetch("https://site.test/", {}).status == "ok"


def test_look_ups_that_get_no_answer_do_not_hold_up_the_proxy(monkeypatch, plain):
    real, over = socket.getaddrinfo, threading.Event()

    def silent(host, *args, **options):
        if host in ("localhost", b"localhost", "127.0.0.1"):
            return real("127.0.0.1", *args, **options)
        over.wait(60)
        raise socket.gaierror

    hosts = [f"site{number}.test" for number in range(40)]
    monkeypatch.setattr(socket, "getaddrinfo", silent)
    monkeypatch.setattr(addresses, "CONNECT_SECONDS", 0.05)
    with HttpProxy({f"{host}:80": plain for host in hosts}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("127.0.0.1", "localhost"))
        links = [f"http://{host}/" for host in (*hosts, PRIVATE)]
        try:
            result = fetched(*links, resolver=resolve, proxy_blocks_private=True)
        finally:
            over.set()
    assert (len(result.documents), result.dropped) == (40, {"not public": 1})


def test_an_exempt_host_is_checked_whatever_is_said_of_the_proxy(monkeypatch, plain):
    with HttpProxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.0/8, site.test")
        monkeypatch.setenv(SETTING, "true")
        assert (ask(plain.url), fetched(plain.url).status) == (200, "ok")
        assert fetch(plain.url).dropped == {"not public": 1}
        assert "unknown host name" in fetch("https://site.test/", {}).reason
    assert proxy.asked == []


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("ward.test", "https://a.WARD.test/", "https://toward.test/"),
        ("other.test, .Ward.test", "http://ward.test/", "http://ward.test.example/"),
        ("*.ward.test", "http://a.ward.test/", "http://toward.test/"),
        ("ward.test:443", "https://ward.test/", "http://ward.test/"),
        ("192.0.2.0/24", f"http://{PRIVATE}:81/", f"http://{PUBLIC}/"),
        ("::1,2001:db8::/32", "http://[2001:db8::5]/", "http://[3fff::5]/"),
        ("[::1],,[", "http://[::1]:81/", "http://ward.test/"),
    ],
)
def test_which_hosts_are_exempt(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert (proxy_for(httpx.URL(direct)), proxy_for(httpx.URL(proxied))) == (None, "http://proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", f"{no_proxy},*")
    assert proxy_for(httpx.URL(proxied)) is None


def test_a_proxy_for_another_scheme_is_not_used_or_judged(monkeypatch, plain):
    monkeypatch.setenv("HTTPS_PROXY", "nonsense://")
    assert ask(plain.url) == 200


@both_kinds
@pytest.mark.parametrize("login", ["", "ward:wrong-17@"])
@pytest.mark.parametrize("link", ["https://site.test/", f"http://{PUBLIC}/"])
def test_a_refused_password_is_explained_and_not_shown(monkeypatch, kind, login, link):
    with kind(login=LOGIN) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{kind.scheme}://{login}{proxy.address}")
        for reason in (ask(link), fetch(link).reason):
            assert "through the proxy (give a user name and password" in reason and "-17" not in reason


@pytest.mark.parametrize(
    "address",
    [
        "socks4://ward:secret@127.0.0.1:9",
        "http://ward:secret/x@127.0.0.1:9",
        "http://127.0.0.1:9#secret@127.0.0.1:9",
        "http://ward:secret@127.0.0.1:99999",
        "http://ward:secret@",
        f"socks5://ward:{'secret' * 50}@127.0.0.1:9",
    ],
    ids=range(6),
)
def test_an_unusable_proxy_is_named_and_never_gone_round(monkeypatch, plain, address):
    monkeypatch.setenv("HTTP_PROXY", address)
    for reason in (ask(plain.url), fetched(plain.url).reason):
        assert "set HTTP_PROXY to" in reason and "secret" not in reason
    assert plain.requests == []


@both_kinds
def test_a_proxy_that_is_down_or_refuses_is_blamed(monkeypatch, plain, kind):
    with kind() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert "the proxy refused" in ask("https://site.test/")
    assert "through the proxy (connection refused)" in fetched(plain.url).reason
    assert plain.requests == []


def test_something_else_at_the_socks_port_is_a_plain_failure(monkeypatch):
    class Mistaken(SocksProxy):
        def finish_request(self, connection, _):
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with Mistaken() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        done = labelgap("doctor")
    assert done.code == 1 and "did not answer as a SOCKS5 proxy" in done.out


def test_a_password_that_a_reply_repeats_is_not_shown(monkeypatch):
    async def quoted(network):
        return network.safe_to_show("denied: pass/w@rd-17 (pass%2Fw%40rd-17)")

    monkeypatch.setenv("HTTPS_PROXY", "ward:pass%2Fw%40rd-17@127.0.0.1:9")
    assert run(quoted) == "denied: [key] ([key])"
