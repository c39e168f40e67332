"""Questions and screenings over HTTP, and their pages."""

import io
import threading

import pytest
from openpyxl import load_workbook
from sqlalchemy import text

from labelgap.core.settings import load_settings
from labelgap.core.user import Access
from labelgap.review.asking.asker import Asker
from labelgap.run.workspace import Workspace
from tests.asking.home import ask
from tests.product import find, import_rows, labelgap, serving
from tests.review.test_roles import bearer

PAGE = {"Accept": "text/html"}
PAIR = {"drug": "Lipitor", "effect": "hair loss"}
STORED = PAIR | {"offline": True}


@pytest.fixture
def client(stocked):
    with serving() as client:
        client.follow_redirects = True
        yield client


def settled(client, path, **params):
    """The reply, once the work behind it is done. The server waits before each 202."""
    while (reply := client.get(path, params=params, headers=PAGE)).status_code == 202:
        pass
    return reply


def test_the_route_gives_what_the_command_does(client):
    asked = {"drug": ["Zocor", "lisinopril 10 mg, Norvasc"], "effect": "cough", "offline": True}
    assert settled(client, "/api/ask", **asked).json() == ask(
        *asked["drug"], "--effect", "cough", "--offline"
    )
    assert settled(client, "/api/ask", **STORED, evidence=1).json()["drugs"][0]["evidence"][1:] == []
    unknown = settled(client, "/api/ask", **STORED | {"drug": "Lipiter"})
    assert (unknown.status_code, unknown.json()["suggestions"][0]) == (404, "Lipitor")
    assert settled(client, "/api/ask", **STORED | {"effect": "asdfgh"}).status_code == 422


def test_a_question_leaves_the_drugs_page_as_it_was(world, client):
    run = find("--offline")["run"]
    before = client.get("/api/drugs").json()["recent"]
    assert settled(client, "/api/ask", **PAIR).json()["drugs"][0]["reports"] == 4
    assert client.get("/api/drugs/Lipitor").json()["overview"]["run"] == run
    assert client.get("/api/drugs").json()["recent"] == before
    searches = len(world.pubmed.asked("/esearch.fcgi"))
    client.post("/ask/refresh", params=PAIR)
    page = settled(client, "/ask", **PAIR).text
    assert "Atorvastatin-induced alopecia" in page and "Case report · 2020<" in page
    assert len(world.pubmed.asked("/esearch.fcgi")) == searches + 1


def test_neither_another_site_nor_a_reader_can_set_off_a_search(world, client):
    foreign = {"params": PAIR, "headers": {"Sec-Fetch-Site": "cross-site"}}
    for path in ("/api/ask", "/ask/export.xlsx", "/drugs/Lipitor/assessment", "/drugs/Lipitor/export.docx"):
        assert client.get(path, **foreign).status_code == 403
    form = client.get("/ask", **foreign).text
    assert 'value="hair loss"' in form and "independent report" not in form
    assert Workspace(load_settings()).store.database.value(text("SELECT count(*) FROM reading")) == 0
    client.headers.update(bearer(Workspace(load_settings()), Access.READER))
    assert settled(client, "/api/ask", **PAIR).json()["drugs"][0]["literature"] is None
    assert client.post("/ask/refresh", params=PAIR).status_code == 403
    assert client.post("/api/screenings", json={"drugs": ["statins"]}).status_code == 403
    assert world.pubmed.requests == world.openfda.requests == []


def test_a_class_is_summed_up_and_an_outage_is_told_once(client):
    page = settled(client, "/ask", drug="statins", effect="hair loss").text
    assert "Not listed for atorvastatin." in page and "Reported for atorvastatin (3)." in page
    assert page.index("This answer is incomplete") < page.index("Listed for") < page.index("Across the class")
    assert "of the search failed" not in page
    assert "Listed for" not in settled(client, "/ask", **STORED | {"drug": "statins, lisinopril"}).text


def test_reviewers_decisions_apply(client):
    run = find("--offline")["run"]
    first = settled(client, "/api/ask", **STORED).json()["drugs"][0]
    on_it = {"run": run, "effect_id": "hair-loss"}
    for decision in (
        {"subject": "passage", "document": first["evidence"][0]["document"], "choice": "other drug"},
        {"subject": "verdict", "choice": "related"},
    ):
        client.post("/api/drugs/Lipitor/decisions", json=on_it | decision).raise_for_status()
    then = settled(client, "/api/ask", **STORED).json()["drugs"][0]
    assert (then["reports"], then["status"], then["overruled"]["was"]) == (2, "related", "unlisted")
    assert "corrected by a reviewer" in [entry["reason"] for entry in then["set_aside"]]
    grid = settled(client, "/api/ask", drug="statins", offline=True).json()["grid"]
    [row] = [row for row in grid["rows"] if row["effect"] == "hair loss"]
    assert row["cells"][0] == {"status": "related", "reports": 2, "gap": False}


def test_a_slow_question_shows_its_progress_and_is_worked_on_once(client, monkeypatch):
    may_end, calls, real = threading.Event(), [], Asker.ask

    def slow(self, question, progress, **options):
        calls.append(question)
        progress("reading", 3, 9)
        may_end.wait()
        return real(self, question, progress, **options)

    monkeypatch.setattr(Asker, "ask", slow)
    with monkeypatch.context() as hurried:
        hurried.setattr("labelgap.web.routes.asking.PAGE_WAIT_SECONDS", 0.05)
        while "3 of 9" not in (waiting := client.get("/ask", params=STORED)).text:
            assert waiting.status_code == 202
    may_end.set()
    assert "3 independent reports" in settled(client, "/ask", **STORED).text and len(calls) == 1


def test_the_home_pages_box_leads_to_a_question_and_outside_text_stays_text(client, tmp_path):
    import_rows(tmp_path, ["It gave me hair loss <b>and</b> &lt;script&gt;alert(1)&lt;/script&gt; more."])
    for form in (PAIR, {"drug": "statins"}, {"drug": "Zocor, Lipitor"}):
        assert (
            client.post("/runs", data=form | {"offline": True}, follow_redirects=False)
            .headers["location"]
            .startswith("/ask?")
        )
    page = settled(client, "/ask", **STORED | {"drug": "Lipitor\n<img src=x>"}).text
    assert "&lt;img src=x&gt;" in page and "<img src=x" not in page and "<script>alert" not in page
    refused = settled(client, "/ask", **STORED | {"drug": "statns"})
    assert refused.status_code == 404 and "drug=statins" in refused.text


def test_a_screening_is_kept_until_a_document_is_erased(client):
    entries = client.post("/api/lists", params={"name": "f.csv"}, content=b"Drug\nstatins\nGauze\n").json()
    started = client.post("/api/screenings", json={"drugs": entries}).json()
    result = settled(client, started["status_url"]).json()
    assert [entry["text"] for entry in result["unrecognised"]] == ["Gauze"]
    page = f"/screenings/{started['id']}"
    assert "atorvastatin, hair loss: unlisted, a gap, 3 reports" in settled(client, page).text
    book = load_workbook(io.BytesIO(client.get(f"{page}/export.xlsx").content))
    assert "1. statins" in book.sheetnames
    assert labelgap("forget", "post", result["findings"][0]["evidence"][0]["document"]).code == 0
    assert client.get(f"{page}/export.xlsx").status_code == 404
    assert client.post("/api/screenings", json={"drugs": [" "]}).status_code == 422
