import datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from benchmarks.main_text import load, score
from labelgap.core.errors import LimitExceeded
from labelgap.sources.extract.html_lines import block_text
from labelgap.sources.extract.main_text import main_text

PROSE = "Examplostat lowers cholesterol, and most people who take it each evening notice nothing at all."
MENU = "<ul>" + "".join(f"<li><a href='/{n}'>Section number {n}</a>" for n in range(12)) + "</ul>"


def lines(body, **options):
    html = f"<body>{MENU}{body}<footer>All rights are reserved by the owners of this site.</footer>"
    return main_text(html, **options).text.split("\n")


def test_block_text_has_a_line_for_each_item_and_row():
    html = """<h2>Side <i>effects</i></h2><p>One
    two<br>three<script>x()</script><ul><li>rash<li>itch</ul><pre>a\nb</pre>
    <table><tr><th>Effect<th>Drug<th>Placebo<tr><td><p>Dry<p>mouth<td><td>2%</table>"""
    assert block_text(LexborHTMLParser(html).body) == (
        "Side effects\nOne two\nthree\nrash\nitch\na\nb\nEffect\tDrug\tPlacebo\nDry mouth\t\t2%"
    )


def test_a_table_that_lays_out_the_page_keeps_its_paragraphs():
    tree = LexborHTMLParser("<table><tr><td>Left<td>" + f"<p>{PROSE}" * 5)
    assert block_text(tree.body).split("\n") == ["Left", *[PROSE] * 5]


def test_side_effect_lists_and_tables_stay_even_as_links():
    body = f"""<div><p>{PROSE}</p><h2>Common side effects</h2>
    <ul><li><a href=/n>nausea</a><li><a href=/h>headache</a></ul><table><tr><td>Rash<td>3%</table>
    <div class=share-tools>Tell all of your friends about this page today</div></div>"""
    assert lines(body) == [PROSE, "Common side effects", "nausea", "headache", "Rash\t3%"]


def test_a_folded_section_on_side_effects_stays():
    body = f"""<div>{f"<p>{PROSE}</p>" * 3}<div hidden>Your session has ended, so please sign in again.</div>
    <h3>Side effects</h3>
    <div style="display:none">A few people lose their sense of taste for a while.</div>"""
    assert lines(body)[3:] == ["Side effects", "A few people lose their sense of taste for a while."]


def test_short_posts_stay_beside_a_long_one():
    posts = [" ".join([PROSE] * 20), "It gave me hiccups for three days running."]
    body = "".join(f"<div><div class=postbody>{post}</div>{MENU}</div>" for post in posts)
    assert lines(body) == posts


def test_comments_stay_unless_declined():
    body = f"""<article>{f"<p>{PROSE}</p>" * 2}</article>{MENU}<ol id=comments><li class="comment
    comment-author-owl"><div class=comment-meta>owl wrote on the first of May at noon</div>
    <p>Bad cramps</ol>"""
    assert lines(body) == [PROSE, PROSE, "Bad cramps"]
    assert lines(body, comments=False) == [PROSE, PROSE]


@pytest.mark.parametrize(
    "body",
    [
        f"<div class=sidebar-layout><p>{PROSE}</div>",
        f"<iframe src='x'/><p>{PROSE}</p>",
        f"<div id=app></div><noscript><p>{PROSE}</p></noscript>",
    ],
)
def test_text_is_found_in_odd_places(body):
    assert lines(body) == [PROSE]


def test_title_date_and_declared_encoding():
    page = main_text(
        f"""<meta charset=windows-1252><title>Café cramps | Site</title>
        <meta property="article:published_time" content="2021-03-04T10:00Z">
        <h1>Café cramps</h1>{PROSE}""".encode("cp1252")
    )
    assert (page.title, page.text, page.date) == ("Café cramps | Site", PROSE, datetime.date(2021, 3, 4))


@pytest.mark.parametrize("html", ["", b"", "<frameset></frameset>", "<p> </p>"])
def test_a_page_without_text(html):
    assert main_text(html).text == ""


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        ("<div>" * 100_000, "deeper"),
        ("<span><div></span>" * 100_000, "deeper"),
        (("<div>" * 100_000).encode("utf-16"), "deeper"),
        ("<p>x" * 400_000, "more tags"),
        ("<p " + " ".join(f"a{n}=1" for n in range(50_000)) + ">", "more attributes"),
        ("a" * 10_000_001, "10 MB"),
    ],
    ids=range(6),
)
def test_limits(html, limit):
    with pytest.raises(LimitExceeded, match=limit):
        main_text(html)


def test_nesting_deeper_than_python_recurses_is_read():
    assert main_text("<div>" * 3_000 + PROSE).text == PROSE


@pytest.mark.parametrize(("name", "least_f1"), [("article", 0.93), ("forum", 0.8)])
def test_held_out_pages(data, name, least_f1):
    pages = load(data / "text" / f"{name}_pages.jsonl.gz")[1::2]
    assert score([main_text(html).text for html, _ in pages], [text for _, text in pages])[2] >= least_f1
