import io
import sys

from selectolax.lexbor import LexborHTMLParser

from labelgap.core.settings import load_settings
from labelgap.sources.search.table import web_engines
from tests.product import labelgap, serving


def answer(monkeypatch, typed):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert labelgap("web").code == 0
    return load_settings()


def test_the_answer_is_remembered_and_can_be_changed(monkeypatch):
    assert web_engines(answer(monkeypatch, "bing\nddgs\n")) == ["ddgs"]
    assert web_engines(answer(monkeypatch, "searxng\nhttp://127.0.0.1:9\n")) == ["searxng"]
    declined = answer(monkeypatch, "\n")
    assert (web_engines(declined), declined.ddgs) == ([], False)


def test_the_environment_overrides_what_was_remembered(monkeypatch):
    answer(monkeypatch, "ddgs\n")
    monkeypatch.setenv("LABELGAP_DDGS", "false")
    assert web_engines(load_settings()) == []


def test_the_search_page_offers_the_engines_until_one_is_chosen_and_never_shows_the_key():
    with serving() as client:
        offer = LexborHTMLParser(client.get("/").text).css_first("#engines")
        assert "open" in offer.attributes and "terms may forbid" in offer.text()
        choices = [box.attributes["value"] for box in offer.css("[name=engine]")]
        assert choices == ["ddgs", "brave", "serpapi", "searxng", "none"]
        for bad in ({"engine": "bing"}, {"engine": "brave"}, {"engine": "searxng", "answer": "here"}):
            assert client.post("/web-search", data=bad).status_code == 422
        page = client.post("/web-search", data={"engine": "brave", "answer": "my-key"}, follow_redirects=True)
        shown = LexborHTMLParser(page.text)
        assert "open" not in shown.css_first("#engines").attributes and "my-key" not in page.text
        assert shown.css_first("#sources [value=brave]")
    assert load_settings().brave_key.get_secret_value() == "my-key"
