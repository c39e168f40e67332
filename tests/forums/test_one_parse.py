"""The main text and the posts of a page come from one parse, however the page arrives."""

import io
import json

import pytest
from warcio.warcwriter import WARCWriter

from labelgap.sources.extract import html_tree
from labelgap.sources.files import ImportOptions, read_documents
from tests.forum_servers import Message, thread_page
from tests.servers import Site, html_page
from tests.sources.online import fetched

TEXT = "Zorva gave me hiccups, which went on for the whole of the first week."
THREAD = thread_page("xenforo", "Zorva", [Message(n, f"member{n}", f"{TEXT} Day {n}.") for n in (1, 2, 3)])
# The search for posts deletes a notice from the tree, but the main text keeps it.
ARTICLE = html_page("Zorva", TEXT).replace("<main>", f"<main><p class=notice>In short: {TEXT}</p>")


def from_the_web(html, _folder):
    with Site({"/a": html}) as site:
        return fetched(*site.links).documents


def from_a_file(html, folder):
    (folder / "a.html").write_text(html)
    return imported(folder / "a.html")


def from_a_table(html, folder):
    (folder / "a.jsonl").write_text(json.dumps({"html": html}))
    return imported(folder / "a.jsonl")


def from_an_archive(html, folder):
    with (folder / "a.warc").open("wb") as file:
        writer, body = WARCWriter(file, gzip=False), io.BytesIO(html.encode())
        url = "https://a.invalid/"
        writer.write_record(writer.create_warc_record(url, "resource", body, warc_content_type="text/html"))
    return imported(folder / "a.warc")


def imported(path):
    return list(read_documents([path], ImportOptions(), b"secret"))


@pytest.mark.parametrize("arrive", [from_the_web, from_a_file, from_a_table, from_an_archive])
@pytest.mark.parametrize(("html", "lines"), [(THREAD, [1, 1, 1]), (ARTICLE, [2])], ids=["thread", "article"])
def test_a_page_is_parsed_once(arrive, html, lines, tmp_path, monkeypatch):
    parsed, parser = [], html_tree.LexborHTMLParser
    monkeypatch.setattr(
        html_tree, "LexborHTMLParser", lambda markup, **how: parsed.append(markup) or parser(markup, **how)
    )
    assert [document.text.count(TEXT) for document in arrive(html, tmp_path)] == lines
    assert sum(TEXT.encode() in markup for markup in parsed) == 1


def test_stray_control_bytes_lose_a_fetched_page_only_if_it_has_no_posts():
    assert len(from_the_web("\1\2\3" + THREAD, None)) == 3
    assert from_the_web("\1\2\3" + ARTICLE, None) == ()
