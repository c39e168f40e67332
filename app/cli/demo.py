"""`labelgap demo`."""

import tempfile
from pathlib import Path

from app.cli.terminal import Json, print_json, progress_display, warn


def demo(as_json: Json = False) -> None:
    """Run the whole flow on a sample about an invented drug, without a network, in a scratch home."""
    from app.cli.report_text import print_report
    from app.discovery.runner import Runner
    from app.discovery.sample import INVENTED, REQUEST, sample_workspace
    from app.discovery.views import View, viewed

    with tempfile.TemporaryDirectory(prefix="labelgap-demo-", ignore_cleanup_errors=True) as home:
        workspace = sample_workspace(Path(home))
        runner = Runner(workspace)
        with progress_display() as progress:
            report = runner.find(runner.plan(REQUEST), progress)
        shown = viewed(report, View() if as_json else View(evidence=2), workspace.store.documents)
    shown.notes = [INVENTED, *shown.notes]
    if as_json:
        print_json(shown.model_dump(mode="json"))
    else:
        print_report(shown, top=10, set_aside=False)
        warn("\nNow try a real drug: labelgap find Lipitor")
