"""The FDA's two lists of drugs, when one cannot be had."""

import os

from labelgap.core.progress import silent
from labelgap.core.settings import load_settings
from labelgap.findings.request import RunRequest
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from tests.label_servers import FdaLists
from tests.product import find, import_rows, labelgap
from tests.servers import Answer


def test_a_blocked_list_is_named_and_asked_for_again_the_next_day(monkeypatch, tmp_path):
    import_rows(tmp_path, ["It gave me a rash."])
    with FdaLists() as fda:
        fda.use(monkeypatch)
        fda.script("/ndc.zip", Answer(status=403))
        [note] = [note for note in find("--source", "imported")["notes"] if "drug lists" in note]
        assert "missing (NDC directory)" in note and "HTTP 403" in note
        assert "not loaded (NDC directory)" in labelgap("find", "Quellix").err
        assert len(fda.requests) == 2
        os.utime(tmp_path / "home" / "download-tried", (0, 0))
        plan = Runner(Workspace(load_settings())).plan(RunRequest(drug="Quellix"), silent)
    assert (plan.drug.key, plan.resources.missing_drug_lists) == ("quellamine", [])
    assert [request.path for request in fda.requests[2:]] == ["/ndc.zip"]
