import io
import sys

from labelgap.core.settings import load_settings
from labelgap.sources.search.table import web_engines
from tests.product import labelgap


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
