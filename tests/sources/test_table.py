"""A new source is one function and one row of the table."""

import io
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from labelgap.core.document import Document, Kind
from labelgap.core.settings import Settings
from labelgap.sources.search.table import SOURCES, SearchSource
from labelgap.sources.search.web import ResultPage
from tests.product import REVIEWS, by_effect, find, labelgap, serving
from tests.servers import Answer, Server, Site, html_page


@pytest.fixture
def casebook(monkeypatch):
    """An invented source, and the server that it asks."""
    with Server({"/cases": REVIEWS[:3], "/ping": "here"}) as server:

        async def search(client, queries, pages, collector):
            reply = await client.service("casebook").get(f"{server.url}/cases")
            for number, text in enumerate(reply.json()[:pages]):
                collector.keep(Document(f"casebook:{number}", Kind.REVIEW, text, product="Lipitor"))

        add_row(monkeypatch, "casebook", search, probe=f"{server.url}/ping", colour="#123456")
        yield server


def add_row(monkeypatch, name, search, **row):
    monkeypatch.setitem(globals(), "search", search)
    monkeypatch.setitem(SOURCES, name, SearchSource(f"The {name.title()}", f"{__name__}:search", **row))


def doctor_says(name):
    checks = labelgap("doctor", "--json").lines[0]["checks"]
    return next(check["state"] for check in checks if check["name"] == name)


def test_find_asks_an_added_source(casebook):
    report = find("--source", "casebook")
    assert [(source["name"], source["status"]) for source in report["sources"]] == [("casebook", "ok")]
    assert {each["source"] for each in by_effect(report)["hair loss"]["evidence"]} == {"casebook"}
    assert "casebook" in labelgap("find", "Lipitor", "--source", "nothing").err


def test_an_added_source_that_raises_is_reported_as_failed(casebook):
    casebook.route("/cases", Answer(status=403))
    done = labelgap("find", "Lipitor", "--source", "casebook")
    assert done.code == 1 and "casebook: answered HTTP 403" in done.err


def test_the_pages_show_an_added_source(casebook):
    with serving() as client:
        page = client.get("/").text
        assert 'value="casebook" checked> The Casebook' in page and "/static/css/sources.css" in page
        assert '[data-source="casebook"] { --series: #123456; }' in client.get("/static/css/sources.css").text


def test_doctor_asks_an_added_source(casebook):
    assert (doctor_says("casebook"), len(casebook.asked("/ping"))) == ("ok", 1)
    casebook.route("/ping", Answer(status=503))
    assert doctor_says("casebook") == "failed"


def test_an_added_engine_is_offered_and_asked_once_it_is_set_up(monkeypatch):
    async def result_page(client, query, page):
        return ResultPage(site.links, more=False)

    # It borrows a setting, where a real one would add a field to the settings.
    add_row(monkeypatch, "finder", result_page, setting="contact_email", offer="Made up.")
    monkeypatch.setenv("LABELGAP_TRUSTED_HOSTS", "127.0.0.1")
    with Site({"/a": html_page("A diary", REVIEWS[0])}) as site:
        assert "LABELGAP_CONTACT_EMAIL" in labelgap("find", "Lipitor", "--source", "finder").err
        monkeypatch.setattr(sys, "stdin", io.StringIO("finder\n"))
        assert "  finder    Made up." in labelgap("web").err
        assert [(s["name"], s["documents"]) for s in find("--source", "finder")["sources"]] == [("finder", 1)]


@pytest.mark.parametrize("name", SOURCES)
def test_each_row_names_a_function_and_settings_that_exist(name):
    source = SOURCES[name]
    assert callable(resolve_name(source.function))
    assert source.setting in ("", *Settings.model_fields)
    assert "{" not in source.probe.format(**dict(Settings()))


def test_reading_the_table_loads_no_http_client():
    code = "import sys, labelgap.cli.main, labelgap.sources.search.table; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
