import pytest

from labelgap.core.settings import load_settings
from labelgap.ingest import documents as importing
from labelgap.store.store import Store
from tests.product import labelgap, serving

ROWS = "date,text\n" + "".join(f"2024-01-31,Row number {number:04}.\n" for number in range(25))
AMBIGUOUS = "01/02/2024,The last row.\n"
STORED = "Already stored before it stopped: 20 rows."


@pytest.fixture(autouse=True)
def batches_of_ten(monkeypatch):
    monkeypatch.setattr(importing, "BATCH_CHARACTERS", 160)


def fail_in_third_batch(monkeypatch, error):
    admitted, calls = importing.admitted, iter([None, None, error])

    def admit(*arguments):
        if failure := next(calls):
            raise failure
        return admitted(*arguments)

    monkeypatch.setattr(importing, "admitted", admit)


def upload(table):
    with serving() as client:
        return client.post("/api/uploads/documents?name=a.csv", content=table.encode())


def test_the_terminal_says_how_many_rows_were_stored(database, tmp_path):
    (tmp_path / "a.csv").write_text(ROWS + AMBIGUOUS)
    done = labelgap("import", "documents", tmp_path / "a.csv", "--json")
    assert (done.code, done.out, STORED in done.err, "--day-first" in done.err) == (2, "", True, True)
    assert Store(load_settings()).documents.count() == 20
    again = labelgap("import", "documents", tmp_path / "a.csv", "--json", "--day-first").json
    assert (again["known"], again["added"]) == (20, 6)


def test_so_it_does_when_interrupted(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text(ROWS)
    fail_in_third_batch(monkeypatch, KeyboardInterrupt())
    assert STORED in labelgap("import", "documents", tmp_path / "a.csv").err


def test_an_upload_says_so_too():
    detail = upload(ROWS + AMBIGUOUS).json()["detail"]
    assert STORED in detail and "Choose the order under Dates" in detail
    assert "No rows were stored." in upload("date,text\n" + AMBIGUOUS).json()["detail"]


def test_even_when_its_failure_was_not_foreseen(monkeypatch):
    fail_in_third_batch(monkeypatch, MemoryError())
    reply = upload(ROWS)
    assert (reply.status_code, STORED in reply.json()["detail"]) == (500, True)
