import pytest

from app.core.document import Document, Kind
from app.core.settings import load_settings
from app.discovery.reading_ahead import ReadingAhead
from app.discovery.stored_reading import readings_version
from app.discovery.workspace import Workspace
from tests.processes import until

PAPERS = [Document(f"pmid:{n}", Kind.PAPER, f"Lipitor caused hair loss in {n} patients.") for n in (2, 3, 4)]


@pytest.mark.parametrize("workers", ["1", "2"])
def test_an_early_reading_is_kept_only_for_the_text_that_was_stored(monkeypatch, workers):
    monkeypatch.setenv("LABELGAP_WORKERS", workers)
    workspace, offered = Workspace(load_settings()), []
    store, toolkit = workspace.store, workspace.toolkit()
    ahead = ReadingAhead(store, toolkit, lambda documents: offered.extend(documents) or list(documents))
    ahead.offer(PAPERS)
    until(lambda: offered)
    ahead.stop()
    same, other = PAPERS[0], Document("pmid:3", Kind.PAPER, "Another index's wording of it.")
    store.documents.add([same, other], "pubmed")
    ahead.store_readings()
    kept = store.readings.get([paper.key for paper in PAPERS], readings_version(toolkit))
    assert kept == {same.key: toolkit.annotate([toolkit.text(same.text, None, None)])[0].reading}
    assert kept[same.key].mentions
