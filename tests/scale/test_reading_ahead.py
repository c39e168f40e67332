import pytest

from labelgap.core.document import Document, Kind
from labelgap.core.settings import load_settings
from labelgap.run.reading_ahead import ReadingAhead
from labelgap.run.stored_reading import readings_version
from labelgap.run.workspace import Workspace
from tests.processes import until

PAPERS = [Document(f"pmid:{n}", Kind.PAPER, f"Lipitor caused hair loss in {n} patients.") for n in (2, 3, 4)]


@pytest.mark.parametrize("workers", ["1", "2"])
def test_an_early_reading_is_kept_only_for_the_text_that_was_stored(monkeypatch, workers):
    monkeypatch.setenv("LABELGAP_WORKERS", workers)
    workspace, offered = Workspace(load_settings()), []
    store, resources = workspace.store, workspace.resources()
    ahead = ReadingAhead(store, resources, lambda documents: offered.extend(documents) or list(documents))
    ahead.offer(PAPERS)
    until(lambda: offered)
    ahead.stop()
    same, other = PAPERS[0], Document("pmid:3", Kind.PAPER, "Another index's wording of it.")
    store.documents.add([same, other], "pubmed")
    ahead.store_readings()
    kept = store.readings.get([paper.key for paper in PAPERS], readings_version(resources))
    assert kept == {same.key: resources.annotate([resources.text(same.text, None, None)])[0].reading}
    assert kept[same.key].mentions
