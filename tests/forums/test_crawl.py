import json
import signal
import subprocess
import sys
import threading
from itertools import pairwise

import pytest

from benchmarks.forum_posts import halves, load
from tests.forum_servers import MARKUP, Discourse, Forum, forum_of, page
from tests.product import labelgap
from tests.proxies import HttpProxy, SocksProxy
from tests.servers import Answer, Server, Site, redirect, replay

ENGINES = [*MARKUP, "discourse"]


def crawl(url, *options):
    return labelgap("crawl", url, "--json", *options).json


def last_lines(documents):
    return sorted(document.text.rpartition("\n")[2] for document in documents)


def written(forum):
    return sorted(message.text for message in forum.messages)


def threads_asked(forum):
    return [(r.path, r.params.get("page")) for r in forum.requests if "/t/" in r.path or "/topic/" in r.path]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_post_is_collected_and_then_only_what_is_new(engine, stored):
    with forum_of(engine).fill(7, 1, 4, 2, 3, 2, 2, 2) as forum:
        assert crawl(forum.start)["posts"]["added"] == 23
        assert last_lines(stored()) == written(forum)
        assert [d.date for d in stored()] == sorted(m.date for m in forum.messages)
        assert len({d.author for d in stored()} - {None}) == len({d.url for d in stored()}) == 23
        assert sum(d.text.startswith(f"{d.title}\n") for d in stored()) == 8
        assert not forum.asked("/elsewhere")

        forum.requests.clear()
        assert crawl(forum.start)["posts"]["added"] == 0
        assert not threads_asked(forum)
        assert not any("page" in request.params for request in forum.requests)

        forum.post("Question number 0 about sleeping")
        assert crawl(forum.start)["posts"]["added"] == 1
        assert threads_asked(forum) == [
            ("/talk/t/1.json", None) if engine == "discourse" else ("/topic/1", "3")
        ]
        assert last_lines(stored()) == written(forum)


@pytest.mark.parametrize("kind", [HttpProxy, SocksProxy])
def test_a_crawl_goes_through_the_proxy(monkeypatch, kind):
    with Discourse().fill(3, 2) as forum, kind({f"127.0.0.1:{forum.port}": forum}) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert crawl(forum.start)["posts"]["added"] == 5
    assert len(proxy.asked) == len(forum.requests)


def test_a_long_discourse_topic_is_read_in_chunks(stored):
    with Discourse().fill(65) as forum:
        crawl(f"{forum.start}t/slug/1")
        assert len(forum.asked("/talk/t/1/posts.json")) == 3
    assert last_lines(stored()) == written(forum)
    assert stored()[-1].url == f"{forum.start}t/slug/1/65"


def test_a_recorded_discourse_topic_is_read(data, stored):
    folder = data / "services" / "discourse"
    further = {"post_stream": {"posts": [json.loads((folder / "single_post.json").read_text())]}}
    routes = {"/t/1148.json": replay(folder / "topic_first_chunk.json"), "/t/1148/posts.json": further}
    with Site({"/latest.json": replay(folder / "latest_page.json"), **routes}) as site:
        result = crawl(f"{site.url}/latest.json")
        assert site.asked("/t/1148/posts.json")[-1].pairs[-1] == ("post_ids[]", "22")
    # One of the twenty recorded posts is nothing but a quotation.
    assert result["posts"]["added"] == len(stored()) == 19
    assert all(document.date and document.author for document in stored())


def killed_at(site, path, url):
    """Runs the command as a process, and kills it while it waits for `path`."""
    reached = threading.Event()
    site.script(path, lambda request: reached.set() or site.hang(request))
    command = [sys.executable, "-c", "from labelgap.cli.main import main; main()", "crawl", url]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            assert reached.wait(120)
        finally:
            process.send_signal(signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL


def test_a_crawl_killed_inside_a_thread_goes_on_from_that_page(stored):
    with Forum("phpbb").fill(2, 2, 2, 8, 2) as forum:
        forum.script("/topic/4", None)
        killed_at(forum, "/topic/4", forum.start)
        assert len(stored()) == 5
        forum.requests.clear()
        assert crawl(forum.start)["posts"] == {"added": 11, "known": 0, "bad": 0, "blocked": 0}
        assert threads_asked(forum)[0] == ("/topic/4", "2")
    assert last_lines(stored()) == written(forum)


def test_a_killed_crawl_of_recorded_pages_ends_like_an_unbroken_one(data, stored, monkeypatch, tmp_path):
    rows = halves(load(data / "text" / "forum_pages.jsonl.gz"))["tuning"]
    pages = {f"/{n}/": row["html"] for n, row in enumerate(rows[::5]) if row["engine_guess"] != "discourse"}
    index = page(
        "All", "".join(f'<li><a class="topictitle" href="{path}">A thread</a></li>' for path in pages)
    )
    with Site({"/": index, **pages}) as site:
        killed_at(site, list(pages)[4], site.url)
        before = len(stored())
        crawl(site.url)
        resumed = sorted(document.text for document in stored())
        monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "other"))
        crawl(site.url)
    assert 0 < before < len(resumed)
    assert resumed == sorted(document.text for document in stored())


@pytest.mark.parametrize("engine", ["xenforo", "discourse"])
def test_short_crawls_add_up_to_a_whole_one(engine, stored):
    with forum_of(engine).fill(4, 2, 2, 2) as forum:
        assert crawl(forum.start, "--pages", 2)["waiting"]
        for _ in range(7):
            crawl(forum.start, "--pages", 2)
    assert last_lines(stored()) == written(forum)


def test_sections_are_followed_down_and_circles_are_not(stored):
    with Forum("phpbb").fill(2) as forum:
        links = '<a class="forumtitle" href="/forum/">Sleep</a><a class="forumtitle" href="/?b">Again</a>'
        forum.route("/", page("Index", f'{links}<a rel="next" href="/">Next</a>'))
        assert crawl(forum.url)["pages"] == 4
    assert len(stored()) == 2


def test_robots_txt_and_its_crawl_delay_are_obeyed(stored):
    with Forum("phpbb", "User-agent: *\nDisallow: /topic/2\nCrawl-delay: 0.3").fill(1, 1, 1) as forum:
        result = crawl(forum.start)
    assert result["skipped"] == {f"{forum.url}/topic/2": "is disallowed by the site's robots.txt"}
    assert not forum.asked("/topic/2")
    assert len(stored()) == 2
    # A request can reach the server late, so the gap is bounded from below over all of them.
    gaps = [after.time - before.time for before, after in pairwise(forum.requests)]
    assert sum(gaps) >= 0.3 * (len(gaps) - 1)


def test_a_page_that_fails_is_retried_and_then_left_for_the_next_crawl(stored):
    with Forum("xenforo").fill(1, 1, 1) as forum:
        forum.script("/topic/1", Answer(status=429))
        forum.script("/topic/2", *[Answer(status=503)] * 4)
        done = labelgap("crawl", forum.start)
        assert (done.code, len(stored())) == (1, 2)
        assert "HTTP 503" in done.err
        assert crawl(forum.start)["posts"]["added"] == 1


def test_a_crawl_stays_on_its_site():
    with Server() as other, Forum("phpbb").fill(1) as forum:
        forum.route("/", page("Index", f'<a class="topictitle" href="{other.url}/a">Away</a>'))
        assert labelgap("crawl", forum.url).code == 2
    assert not other.requests


def test_a_moved_forum_is_followed(stored):
    with Forum("phpbb").fill(2) as forum:
        crawl(forum.route("/old", redirect(forum.start)))
    assert len(stored()) == 2


def test_a_profile_of_the_users_own_is_used(tmp_path, stored):
    entries = "".join(f"<dl id='n{n}'><dt>writer{n}</dt><dd>Entry {n} in the book.</dd></dl>" for n in (1, 2))
    profile = tmp_path / "book.txt"
    profile.write_text("post | dl\nbody | dd\nauthor | dt\nid | id\nthreads | p > a\n")
    with Site({"/": page("Book", "<p><a href='/one'>One</a>"), "/one": page("One", entries)}) as site:
        crawl(site.url, "--profile", profile)
    assert last_lines(stored()) == ["Entry 1 in the book.", "Entry 2 in the book."]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("post | dl", "needs a line for 'post' and a line for 'body'"),
        ("post | dl\nbody | dd[", "is not a CSS selector"),
        ("post | dl\nbdy | dd", "'bdy' is not a field"),
        ("post dl", "line 1"),
    ],
)
def test_a_faulty_profile_is_refused(tmp_path, text, complaint):
    (tmp_path / "mine.txt").write_text(text)
    with Site() as site:
        done = labelgap("crawl", site.url, "--profile", tmp_path / "mine.txt")
    assert (done.code, site.requests) == (2, [])
    assert complaint in done.err


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("forum.invalid", "not an http"),
        ("https://old.reddit.com/r/x", "terms"),
        ("http://a.invalid", "offline"),
    ],
)
def test_what_cannot_be_crawled_is_refused(monkeypatch, url, complaint):
    monkeypatch.setenv("LABELGAP_OFFLINE", "1")
    done = labelgap("crawl", url)
    assert done.code == 2
    assert complaint in done.err


def test_a_forum_that_cannot_be_read_is_a_failure():
    with Site(robots="User-agent: *\nDisallow: /") as site:
        done = labelgap("crawl", site.url)
    assert done.code == 1
    assert "robots.txt" in done.err
