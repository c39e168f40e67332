import gzip
import json
import threading
import time
from itertools import islice, repeat

import pytest

from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.net import pacing
from tests.servers import Answer, Site, html_page, redirect, replay
from tests.sources.online import fetched, keys

PAGE = html_page("My story", "Zorva gave me hiccups.")
CAFE = "After the café, Zorva’s effect was that I couldn’t stop the hiccups for the rest of the day."


@pytest.fixture
def site():
    with Site({"/page": PAGE}) as site:
        yield site


@pytest.fixture
def spacing(monkeypatch):
    asked = []

    async def wait_turn(host, interval):
        asked.append(interval)

    monkeypatch.setattr(pacing, "wait_turn", wait_turn)
    return asked


def test_a_page_is_cleaned_and_keyed_by_where_it_ended_up(site):
    site.route("/page", html_page("My story", "Zorva gave me hiccups. Mail me@example.org"))
    result = fetched(site.route("/old", redirect("/page?id=1&utm_medium=x#reply")))
    assert (result.name, result.status, keys(result)) == ("url", "ok", [f"url:{site.url}/page?id=1"])
    assert result.documents[0].text == "My story\nZorva gave me hiccups. Mail [email]"


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("HTTPS://me:pw@Example.ORG:443#top", "https://example.org/"),
        ("http://a.test:81/x/../B%2Fc?z=a+b&fbclid=1&a=%26", "http://a.test:81/B%2Fc?z=a+b&a=%26"),
        ("http://a.test/é f?gclid=1", "http://a.test/%C3%A9%20f"),
        ("http://bücher.test/", "http://xn--bcher-kva.test/"),
        ("http://[2001:db8::1]/a", "http://[2001:db8::1]/a"),
        *(
            (bad, None)
            for bad in ("", "a.test", "file:///a", "http://", "http://[", "http://a:99999", "http://xn--/")
        ),
    ],
)
def test_canonical_urls(link, expected):
    assert canonical_url(link) == expected


@pytest.mark.parametrize(
    "answer",
    [
        Answer(CAFE.encode(), type="text/plain; charset=iso-8859-1"),
        Answer(CAFE.encode("utf-16"), type="text/plain"),
        Answer(f"<p>{CAFE}".encode("cp1252"), type="text/html; charset=ISO-8859-1"),
        Answer(f"<meta charset=windows-1252><p>{CAFE}".encode("cp1252"), type="text/html"),
        Answer(f"<p>{CAFE}".encode(), type="text/html; charset=zlib"),
        Answer(f"<html><p>{CAFE}".encode(), type="application/pdf"),
    ],
)
def test_charsets_and_wrong_types(site, answer):
    assert fetched(site.route("/page", answer)).documents[0].text == CAFE


@pytest.mark.parametrize(
    ("answer", "reason", "dropped"),
    [
        (Answer(status=404), "404", "fetch failed"),
        (Answer(status=302), "nowhere", "fetch failed"),
        (redirect("http://["), "redirected", "fetch failed"),
        (redirect(":http://a]"), "malformed", "fetch failed"),
        (redirect("/bad"), "more than 5", "fetch failed"),
        (redirect("ftp://files.test/a"), "http or https", "fetch failed"),
        (Answer(repeat(b"a" * 65536), type="text/html"), "limit of 10 MB", "fetch failed"),
        (
            Answer(b"", type="application/pdf", headers={"Content-Length": "60000000"}),
            "50 MB",
            "fetch failed",
        ),
        (
            Answer(gzip.compress(bytes(11_000_000)), 200, "text/html", {"Content-Encoding": "gzip"}),
            "10 MB",
            "fetch failed",
        ),
        (Answer(repeat(b"a" * 65536), type="video/mp4"), "not HTML", "unreadable"),
        (Answer(bytes(range(256)), type="text/html"), "not HTML", "unreadable"),
        (Answer(b"%PDF-1.4 broken", type="application/pdf"), "damaged", "unreadable"),
        ("<html><title>Empty</title><script>app()</script>", "no text", "unreadable"),
    ],
)
def test_a_bad_page_is_named_and_the_rest_are_read(site, answer, reason, dropped):
    result = fetched(site.route("/bad", answer), site.url + "/page")
    assert (result.status, len(result.documents), result.dropped) == ("partial", 1, {dropped: 1})
    assert "/bad " in result.reason and reason in result.reason


@pytest.mark.parametrize("manner", ["hang", "drip"])
def test_a_site_that_keeps_stalling_is_given_up(site, manner):
    result = fetched(*(site.route(f"/{n}", getattr(site, manner)) for n in range(9)), timeout_seconds=0.4)
    assert (result.status, result.dropped) == ("failed", {"fetch failed": 9})
    assert "too long" in result.reason and "6 more" in result.reason and len(site.requests) <= 3


def test_a_site_that_says_stop_is_left_alone(site):
    fetched(site.route("/a", Answer(status=429)), site.url + "/page")
    assert site.asked("/page") == []


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        (Answer(status=404), True),
        (Answer("Disallow: /", 403), True),
        (Answer(status=500), False),
        (Answer(status=429), False),
        (redirect("/robots.txt"), False),
        (redirect("/rules"), False),
        ("\ufeffUser-agent: *\nDisallow: /p*e$", False),
        ("User-agent: *\nDisallow: /p\nAllow: /page", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: labelgap\nAllow: /", True),
        ("User-agent: LabelGap\nDisallow: /", False),
        pytest.param("#\n" * 250_000 + "User-agent: *\nDisallow: /", False, id="500 kB"),
    ],
)
def test_robots(site, robots, allowed):
    site.route("/rules", "User-agent: *\nDisallow: /")
    site.route("/robots.txt", robots)
    result = fetched(site.url + "/page")
    assert (bool(site.asked("/page")), result.dropped) == (allowed, {} if allowed else {"robots": 1})


def test_nothing_is_fetched_when_robots_cannot_be_had(site):
    site.route("/robots.txt", site.hang_up)
    assert fetched(site.url + "/page", site.url + "/other").status == "failed"
    assert [request.path for request in site.requests] == ["/robots.txt"]


def test_robots_are_checked_again_after_a_redirect(site):
    with Site({"/page": PAGE}, robots="User-agent: *\nDisallow: /") as other:
        assert fetched(site.route("/out", redirect(other.url + "/page"))).dropped == {"robots": 1}
    assert other.asked("/page") == []


@pytest.mark.parametrize(("delay", "waits", "read"), [("25", [25, 25], 3), ("86400", [], 1), ("nan", [], 5)])
def test_crawl_delay_is_kept_or_the_page_is_skipped(site, spacing, delay, waits, read):
    site.route("/robots.txt", f"User-agent: *\nCrawl-delay: {delay}")
    result = fetched(*(site.route(f"/{n}", PAGE) for n in range(5)))
    assert ([wait for wait in spacing if wait], len(result.documents)) == (waits, read)


def test_the_crawl_delay_counts_from_the_reply_so_a_held_up_request_cannot_use_it_up(site):
    times = []

    def slow_page(_request):
        times.append(time.monotonic())
        time.sleep(0.2)
        times.append(time.monotonic())
        return PAGE

    site.route("/robots.txt", "User-agent: *\nCrawl-delay: 0.2")
    fetched(site.route("/one", slow_page), site.route("/two", slow_page))
    _, answered, asked_again, _ = times
    assert asked_again - answered >= 0.2


def test_sites_are_fetched_at_the_same_time(site):
    together = threading.Barrier(2, timeout=5)

    def page(request):
        together.wait()
        return PAGE

    with Site() as other:
        assert len(fetched(site.route("/page", page), other.route("/page", page)).documents) == 2


def test_offline_fetches_nothing(site):
    assert (fetched(site.url + "/page", offline=True).status, site.requests) == ("failed", [])


def test_real_pages_and_a_mislabelled_pdf(site, data):
    with gzip.open(data / "text/article_pages.jsonl.gz", "rt") as lines:
        links = [site.route(f"/{n}", json.loads(line)["html"]) for n, line in enumerate(islice(lines, 5))]
    pdf = Answer(replay(next((data / "text").glob("*.pdf"))).body, type="text/html")
    result = fetched(*links, site.route("/paper", pdf))
    assert [len(document.text) > 300 for document in result.documents] == [True] * 6
