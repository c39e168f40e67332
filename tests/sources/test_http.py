import asyncio
import gzip
import logging
import socket
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from labelgap.core.errors import ServiceError
from labelgap.sources.net import pacing
from tests.servers import Answer, Server, redirect
from tests.sources.online import run

KEY = "s3cret/key+1"


@pytest.fixture
def server():
    with Server({"/": {"fine": True}}) as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses that were asked for; none is really taken."""
    asked, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: asked.append(seconds) or sleep(0))
    return asked


def get(url, settings=None, **options):
    return run(lambda network: network.service("test").get(url, **options), **(settings or {}))


def test_a_reply_is_decompressed_and_the_agent_is_honest(server):
    server.route("/", Answer(gzip.compress(b'{"a": 1}'), headers={"Content-Encoding": "gzip"}))
    reply = get(server.url, {"contact_email": "me@example.org"}, params={"q": "a b"})
    assert (reply.status, reply.json()) == (200, {"a": 1})
    assert server.requests[0].params == {"q": "a b"}
    agent = server.requests[0].headers["User-Agent"]
    assert agent.startswith("labelgap/") and "me@example.org" in agent


def test_passing_failures_are_retried_with_growing_waits(server, waits):
    server.script("/", Answer(status=429), Answer(status=503), server.hang_up)
    assert get(server.url, {"retry_wait_seconds": 1}).json() == {"fine": True}
    assert [wait for wait in waits if wait] == [1, 2, 4]


def test_a_timeout_is_retried(server):
    server.script("/", server.hang)
    assert get(server.url, {"timeout_seconds": 1.5}).status == 200


@pytest.mark.parametrize(("status", "tries"), [(500, 4), (429, 4), (404, 1), (400, 1)])
def test_retries_end(server, status, tries):
    server.route("/", Answer(status=status))
    with pytest.raises(ServiceError, match=f"HTTP {status}"):
        get(server.url)
    assert len(server.requests) == tries


def test_an_accepted_status_is_a_reply(server):
    assert get(server.url + "/absent", accept=(404,)).status == 404


@pytest.mark.parametrize(("value", "expected"), [("7", [7]), ("soon", []), (formatdate(0, usegmt=True), [])])
def test_retry_after_is_honoured(server, waits, value, expected):
    server.script("/", Answer(status=429, headers={"Retry-After": value}))
    assert get(server.url).status == 200
    assert [wait for wait in waits if wait] == expected


@pytest.mark.parametrize("value", ["3600", "9" * 400, "Fri, 01 Jan 2999 00:00:00 GMT"])
def test_a_long_retry_after_is_a_failure_not_a_wait(server, value):
    server.script("/", Answer(status=429, headers={"Retry-After": value}))
    with pytest.raises(ServiceError, match="429"):
        get(server.url)
    assert len(server.requests) == 1


def test_a_client_can_say_that_a_reply_is_not_worth_retrying(server):
    def check(reply):
        raise ServiceError("is hopeless")

    server.route("/", Answer(status=500))
    with pytest.raises(ServiceError, match="hopeless"):
        get(server.url, check=check)
    assert len(server.requests) == 1


def test_a_closed_port_is_named_as_such():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match=r"^could not be reached \(connection refused\)$"):
            get(f"http://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize("url", ["service.test/search", "http://127.0.0.1:99999", "http://service.test:x"])
def test_a_mistyped_address_is_named_as_such(url):
    with pytest.raises(ServiceError, match="valid"):
        get(url)


def test_a_black_hole_gets_one_short_attempt():
    limits = []

    def black_hole(request):
        limits.append(request.extensions["timeout"]["connect"])
        raise httpx.ConnectTimeout("")

    with pytest.raises(ServiceError, match="connection timed out"):
        get("https://service.test", {"transport": httpx.MockTransport(black_hole)})
    assert limits == [4]


def test_a_dripping_reply_runs_out_of_time(server):
    with pytest.raises(ServiceError, match="too long"):
        get(server.route("/", server.drip), seconds=0.1)


def test_a_bomb_is_not_unpacked(server):
    server.route("/", Answer(gzip.compress(bytes(50_000_000)), headers={"Content-Encoding": "gzip"}))
    get(server.url + "/warm", accept=(404,))
    tracemalloc.start()
    with pytest.raises(ServiceError, match="limit of 1 MB"):
        get(server.url, max_bytes=1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer(b"plain", headers={"Content-Encoding": "gzip"}), "damaged"),
        (Answer(gzip.compress(b"some text")[:-9], headers={"Content-Encoding": "gzip"}), "broke off"),
        (Answer(b"x", headers={"Content-Encoding": "gzip, gzip"}), "not asked for"),
        (Answer(b"short", headers={"Content-Length": "99"}), "broke off"),
        (redirect("/"), "more than 5"),
    ],
)
def test_broken_replies(server, answer, reason):
    with pytest.raises(ServiceError, match=reason):
        get(server.route("/", answer))


def test_a_redirect_does_not_take_a_key_to_another_host(server):
    with Server({"/": "there"}) as other:
        server.route("/moved", redirect(other.url))
        assert get(server.route("/", redirect("/moved")), headers={"X-Key": KEY}).content == b"there"
    assert [request.headers["X-Key"] for request in server.requests + other.requests] == [KEY, KEY, None]


@pytest.mark.parametrize("header", [KEY, KEY + "\n", KEY + "é"])
def test_keys_reach_neither_errors_nor_logs(server, caplog, header):
    caplog.set_level(logging.DEBUG)
    server.route("/", Answer(KEY, 500, headers={"Link": KEY}))
    with pytest.raises(ServiceError) as error:
        get(server.url, params={"api_key": KEY}, headers={"X-Key": header})
    assert "s3cret" not in caplog.text + str(error.getrepr(style="native").reprcrash) + repr(error.value)
    assert error.value.__cause__ is None


def test_a_services_own_words_lose_keys_and_control_characters():
    async def quote(network):
        return network.safe_to_show(f"bad\x1b\n{KEY} or s3cret%2Fkey%2B1")

    assert run(quote, openfda_key=KEY) == "bad [key] or [key]"


def test_offline_sends_nothing(server):
    with pytest.raises(ServiceError, match="offline"):
        get(server.url, {"offline": True})
    assert server.requests == []


def test_runs_in_different_threads_share_the_spacing(server, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 1000.0)
    monkeypatch.setattr(pacing, "time", clock)
    monkeypatch.setattr(pacing, "_last_call", {})

    class Waiting(Exception):
        pass

    async def refuse_to_wait(seconds):
        raise Waiting(seconds)

    def call():
        return run(lambda network: network.service("test", min_interval=5).get(server.url)).status

    monkeypatch.setattr(pacing, "asyncio", SimpleNamespace(sleep=refuse_to_wait))
    assert call() == 200
    clock.monotonic = lambda: 1002.0
    with ThreadPoolExecutor() as threads:
        assert threads.submit(call).exception().args == (3,)
        clock.monotonic = lambda: 1005.0
        assert threads.submit(call).result() == 200
