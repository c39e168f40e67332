import datetime
import io

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.forum_posts import halves, load, posts_of, score
from labelgap.core.document import Kind
from labelgap.sources.cleaning.text import clean_post
from labelgap.sources.extract.html_tree import parse_html
from labelgap.sources.forums.dates import DateReader
from labelgap.sources.forums.page import PostSplitter
from labelgap.sources.forums.profiles import shipped_profiles
from tests.forum_servers import MARKUP, Discourse, Forum, Message, page, thread_page
from tests.product import by_effect, find, label_file, labelgap
from tests.servers import Searxng

URL = "https://forum.invalid/topic/1"
MESSAGES = [
    Message(1, "Ash", "Has anyone else had trouble with these tablets lately?"),
    Message(
        2, "Birch", "@Ash yes!!! I take 20 mg @bedtime, see https://a.invalid/x?y=1 or mail b@mail.invalid"
    ),
    Message(3, "Cedar", "No trouble here, and I have taken them for years."),
]
REPLIES = [
    "It gave me hair loss within a month.",
    "I have had terrible hair loss since I started this drug.",
    "The only side effect I get from it is hair loss.",
    "Crestor gave me hair loss too.",
]


def split(html, url=URL):
    return PostSplitter(b"secret", shipped_profiles()).posts(parse_html(html), url, None)


@pytest.mark.parametrize("engine", MARKUP)
def test_a_thread_becomes_clean_posts(engine):
    posts = split(thread_page(engine, "Zorva and sleep", MESSAGES))
    assert [post.text for post in posts] == [
        f"Zorva and sleep\n{MESSAGES[0].text}",
        "[name] yes! I take 20 mg @bedtime, see or mail [email]",
        MESSAGES[2].text,
    ]
    assert [(p.kind, p.title, p.date) for p in posts] == [
        (Kind.POST, "Zorva and sleep", m.date) for m in MESSAGES
    ]
    assert not any(message.author in repr(posts) for message in MESSAGES)


def test_the_first_post_of_a_later_page_does_not_open_the_thread():
    assert split(thread_page("phpbb", "Zorva", MESSAGES), f"{URL}?start=25")[0].text == MESSAGES[0].text


def test_a_post_keeps_its_key_when_it_is_edited_or_moves_to_another_page():
    before = split(thread_page("xenforo", "Zorva", MESSAGES))[2]
    [after] = split(thread_page("xenforo", "Zorva", [Message(3, "Cedar", "Edited.")]), f"{URL}/page-2")
    assert before.key == after.key


def test_an_article_with_comments_stays_whole():
    comments = "".join(
        MARKUP["unknown"][0].format(**vars(m), date=m.date, quoted="", signature="") for m in MESSAGES
    )
    article = "".join(
        f"<p>Paragraph {'on and ' * n}on, about the trial and what it found.</p>" for n in range(15)
    )
    assert not split(page("News", f"<h1>News</h1><main>{article}</main>{comments}"), "https://news.invalid/a")


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Why?!?! It hurts!!!", "Why? It hurts!"),
        ("I took...5 mg,,, then 0..5 mg", "I took. 5 mg, then 0..5 mg"),
        ("Up to 40...then down", "Up to 40. then down"),
        ("See www.a.invalid/b. Or (http://c.invalid).", "See . Or ()."),
        ("A1c 6.5%, BP 120/80, ketones +++, 1,000 mg, 10--20 units", None),
        ("awww.so tired", None),
    ],
)
def test_links_and_repeated_punctuation_go_and_values_stay(written, stored):
    assert clean_post(written) == (stored or written)


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("by Ash » Fri May 08, 2009 11:56 pm", "2009-05-08"),
        ("#12 March 4, 2019", "2019-03-04"),
        ("Thu, Jun 23 '05, 7:14 PM", "2005-06-23"),
        ("9. März 2020 um 20:38", "2020-03-09"),
        ("04.02.19", "2019-02-04"),
        ("10-31-2017, 01:56 PM", "2017-10-31"),
        ("04/02/2005", None),
        ("Sunday 8th December", "2020-12-08"),
        ("Mar 3 10:15", "2021-03-03"),
        ("Yesterday, 10:15", "2021-06-09"),
        ("Monday at 10:15", "2021-06-07"),
        ("2 weeks ago", "2021-05-27"),
        ("vor einem Monat", "2021-05-10"),
        ("for 2 weeks", None),
        ("31 February 2020", None),
    ],
)
def test_dates_are_read_as_forums_write_them(written, date):
    found = DateReader("", datetime.date(2021, 6, 10)).date([written])
    assert (found and str(found)) == date


def test_a_page_settles_its_dates_order_and_a_saved_page_has_no_yesterday():
    calendar = DateReader("Joined 25/12/2004", None)
    assert calendar.date(["04/02/2005"]) == datetime.date(2005, 2, 4)
    assert calendar.date(["Yesterday"]) is None


def talking(forum):
    forum.post("Lipitor, anyone?", "I start next week and would like to know what to expect.")
    for reply in REPLIES:
        forum.post("Lipitor, anyone?", reply)
    return forum


def test_replies_count_for_the_drug_in_the_title_however_they_came(tmp_path, monkeypatch):
    labelgap("import", "labels", label_file(tmp_path))
    with talking(Forum("phpbb")) as forum, Searxng([f"{forum.url}/topic/1"]) as engine:
        monkeypatch.setenv("LABELGAP_SEARXNG_URL", engine.url)
        assert by_effect(find("--source", "searxng"))["hair loss"]["reports"] == 2
        assert labelgap("crawl", forum.start, "--json").json["posts"]["known"] == 3
    assert by_effect(find("--offline"))["hair loss"]["reports"] == 3
    assert by_effect(find("--source", "imported"))["hair loss"]["reports"] == 3


def test_a_discourse_post_is_the_same_from_its_page_and_from_its_json(tmp_path):
    with talking(Discourse()) as forum:
        find("--source", "imported", "--url", f"{forum.start}t/slug/1", "--label", label_file(tmp_path))
        posts = labelgap("crawl", forum.start, "--json").json["posts"]
    assert (posts["known"], posts["added"]) == (4, 1)


def archive(path, *responses):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for url, status, media_type, body in responses:
            headers = StatusAndHeaders(status, [("Content-Type", media_type)], protocol="HTTP/1.1")
            record = writer.create_warc_record(
                url, "response", io.BytesIO(body), len(body), http_headers=headers
            )
            writer.write_record(record)
    return path


THREAD = (URL, "200 OK", "text/html", thread_page("phpbb", "Zorva", MESSAGES).encode())


@pytest.mark.parametrize("name", ["pages.warc", "pages.warc.gz"])
def test_an_archive_gives_posts_and_pages(tmp_path, stored, name):
    article = page("News", "<p>Zorva costs £9.</p>").encode("cp1252")
    path = archive(
        tmp_path / name,
        THREAD,
        ("https://news.invalid/a", "200 OK", "text/html; charset=windows-1252", article),
        ("https://news.invalid/b", "404 Not Found", "text/html", b"<p>Gone.</p>"),
        ("https://news.invalid/c", "200 OK", "image/png", b"\x89PNG"),
    )
    assert labelgap("import", "documents", path, "--json").json["added"] == 4
    assert stored()[0].url == f"{URL}#p1"
    assert stored()[3].text.endswith("Zorva costs £9.")


def test_a_damaged_archive_is_named(tmp_path):
    whole = archive(tmp_path / "a.warc", THREAD).read_bytes()
    for content, complaint in ((whole[:-300], "ends in the middle"), (b"Not one.\n", "not a WARC file")):
        (tmp_path / "a.warc").write_bytes(content)
        done = labelgap("import", "documents", tmp_path / "a.warc")
        assert done.code == 2
        assert complaint in done.err


def test_a_saved_page_is_split_unless_it_is_asked_for_whole(tmp_path):
    (tmp_path / "a.html").write_text(thread_page("xenforo", "Zorva", MESSAGES))
    assert labelgap("import", "documents", tmp_path / "a.html", "--json").json["added"] == 3
    assert labelgap("import", "documents", tmp_path / "a.html", "--kind", "page", "--json").json["added"] == 1


def test_a_common_crawl_archive_loads(data):
    assert labelgap("import", "documents", data / "text" / "whirlwind.warc.gz", "--json").json["added"] == 1


def test_posts_are_recovered_on_held_out_sites(data):
    figures = score(halves(load(data / "text" / "forum_pages.jsonl.gz"))["held out"], quotes=True)
    assert figures["F1"] >= 0.9
    assert figures["dated"] >= 0.85


def test_real_articles_stay_whole(data):
    assert [row["url"] for row in load(data / "text" / "article_pages.jsonl.gz") if posts_of(row)] == []


@pytest.mark.parametrize(("page", "month"), [("", 2), ("Joined 12/25/2004", 2), ("Joined 12.25.2004", 4)])
def test_a_dotted_date_is_day_first_unless_the_page_shows_otherwise(page, month):
    assert DateReader(page, None).date(["04.02.2005"]).month == month


def test_a_picture_is_no_part_of_a_posts_words():
    assert clean_post("Me too ![gif](giphy|aB3xYz|downsized) so dizzy") == "Me too so dizzy"
    assert clean_post("![img](https://example.org/a.png)") == ""
