"""Questions and screenings, while documents are erased or completed and searches fall short."""

import io

import pytest
from openpyxl import load_workbook

import labelgap as api
from labelgap.core.document import Document, Kind
from labelgap.core.errors import Busy
from labelgap.core.settings import load_settings
from labelgap.review.asking.asker import Asker
from labelgap.store.store import Store
from tests.asking.home import about
from tests.asking.test_routes import STORED, settled
from tests.processes import until
from tests.product import import_rows, labelgap, serving
from tests.traces import places_with

RARE = "It gave me zorbly quivering toes and hair loss."


def key_of(text):
    [key] = (key for key, _, _, stored in Store(load_settings()).documents.scan() if stored == text)
    return key


def once_at(step, act):
    """A progress callback that acts when the step first has some of its work done."""
    waiting = [act]

    def progress(name, done, _total):
        if name == step and done and waiting:
            waiting.pop()()

    return progress


@pytest.mark.parametrize("work", ["ask", "screen"])
def test_a_document_that_is_erased_while_it_is_read_leaves_no_word(stocked, tmp_path, work):
    import_rows(tmp_path, [RARE])
    do = {
        "ask": lambda **options: api.ask("Lipitor", "hair loss", offline=True, **options),
        "screen": lambda **options: api.screen(["Lipitor"], **options),
    }[work]
    do()
    assert places_with("zorbly") - {"document", "labelgap.db", "labelgap.db-wal"}
    import_rows(tmp_path, ["It gave me a rash."])
    with pytest.raises(Busy, match="erased meanwhile"):
        do(progress=once_at("reading", lambda: labelgap("forget", "post", key_of(RARE))))
    assert places_with("zorbly") == set()
    assert "zorbly" not in do().model_dump_json()


def test_an_answer_that_waits_to_be_collected_is_not_served_after_an_erasure(stocked, tmp_path, monkeypatch):
    import_rows(tmp_path, [RARE])
    answers, real = [], Asker.ask
    monkeypatch.setattr(Asker, "ask", lambda *a, **k: answers.append(real(*a, **k)) or answers[-1])
    with serving() as client:
        client.post("/ask/refresh", params=STORED)
        until(lambda: answers)
        assert RARE in answers[0].model_dump_json()
        assert labelgap("forget", "post", key_of(RARE)).code == 0
        assert "zorbly" not in settled(client, "/api/ask", **STORED).raise_for_status().text


def test_a_paper_that_gains_its_abstract_while_it_is_read_is_read_again(stocked):
    documents, title = Store(load_settings()).documents, "A patient on atorvastatin"
    documents.add([Document("pmid:9", Kind.PAPER, title, title=title)], "pubmed")
    fuller = Document(
        "pmid:9", Kind.PAPER, f"{title}\nWe report tinnitus caused by atorvastatin.", title=title
    )
    waiting = [fuller]

    def progress(step, _done, _total):
        if step == "reading" and waiting:
            documents.revise(documents.completions([waiting.pop()]).changes)

    assert api.ask("Lipitor", "tinnitus", offline=True, progress=progress).drugs[0].reports == 0
    assert api.ask("Lipitor", "tinnitus", offline=True).drugs[0].reports == 1


def test_a_write_up_says_that_the_label_was_not_fetched_until_one_comes(stocked, tmp_path):
    failure = "The current label could not be fetched"
    assert any(failure in what for what in about("Lipitor", "hair loss")["incomplete"])
    with serving() as client:
        assert failure in client.get("/drugs/Lipitor/assessment", params={"effect": "hair loss"}).text
        assert labelgap("import", "labels", tmp_path / "labels" / "Lipitor.xml").code == 0
        assert failure not in client.get("/drugs/Lipitor/assessment", params={"effect": "hair loss"}).text


def test_a_screening_says_that_a_search_was_cut(world, stocked, monkeypatch):
    monkeypatch.setattr("labelgap.run.gathering.USUAL_PAPERS", 1)
    with serving() as client:
        started = client.post("/api/screenings", json={"drugs": ["Lipitor"], "search": True}).json()
        assert "was cut at its limit" in settled(client, f"/screenings/{started['id']}").text
        book = load_workbook(io.BytesIO(client.get(f"/screenings/{started['id']}/export.xlsx").content))
    assert "cut at its limit" in list(book["Drugs"].values)[-1][-1]
