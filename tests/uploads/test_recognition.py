"""A label that is given as documents is recognised, and nothing else is taken for one."""

import gzip
import json

import pytest

from labelgap.ingest.labels import label_in
from tests.product import LABEL, label_file, labelgap
from tests.watch.test_watch import results


@pytest.fixture
def catalog():
    return results().workspace.resources().catalog


def test_the_command_refuses_a_label_alone_and_passes_over_one_among_others(tmp_path):
    (record := tmp_path / "label.json").write_text(json.dumps({"results": [LABEL.record()]}))
    (note := tmp_path / "note.txt").write_text("ADVERSE REACTIONS\nLipitor gave our patient a rash.")
    alone = labelgap("import", "documents", label_file(tmp_path))
    assert alone.code == 2 and "labelgap import labels" in alone.err
    counts = labelgap("import", "documents", record, note, "--json").json
    assert (counts["added"], counts["bad"]) == (1, 1)


@pytest.mark.parametrize("folder", ["current", "dailymed", "pdf"])
def test_real_labels_are_recognised(data, catalog, folder):
    assert label_in(min((data / "labels" / folder).iterdir()), catalog)


def test_real_pages_about_drugs_are_not(data, catalog, tmp_path):
    with gzip.open(data / "text" / "drug_pages.jsonl.gz", "rt") as lines:
        for _, page in zip(range(20), map(json.loads, lines), strict=False):
            file = tmp_path / ("page.html" if page.get("html") else "page.txt")
            file.write_text(page.get("html") or page["text"], encoding="utf-8")
            assert label_in(file, catalog) is None
