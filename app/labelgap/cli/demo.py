"""`labelgap demo`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.admin import Port
from labelgap.cli.terminal import Json, print_json, progress_display, warn

if TYPE_CHECKING:
    from labelgap.findings.report import Report
    from labelgap.run.workspace import Workspace


def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the sample in the workbench.")] = False,
    port: Port = 0,
    as_json: Json = False,
) -> None:
    """Try labelgap on an invented drug. It needs no network, and uses a scratch home."""
    from labelgap.ingest.sample import REQUEST, sample_workspace
    from labelgap.run.runner import Runner

    with tempfile.TemporaryDirectory(prefix="labelgap-demo-", ignore_cleanup_errors=True) as home:
        workspace = sample_workspace(Path(home))
        runner = Runner(workspace)
        with progress_display() as progress:
            report = runner.find(runner.plan(REQUEST), progress)
        if serve:
            _serve(report, workspace, port)
        else:
            _print(report, workspace, as_json)


def _print(report: "Report", workspace: "Workspace", as_json: bool) -> None:
    from labelgap.cli.report_text import print_report
    from labelgap.findings.views import View, viewed
    from labelgap.ingest.sample import INVENTED

    shown = viewed(report, View() if as_json else View(evidence=2), workspace.store.documents)
    shown.notes = [INVENTED, *shown.notes]
    if as_json:
        print_json(shown.model_dump(mode="json"))
    else:
        print_report(shown, top=10, set_aside=False)
        warn("\nReview it in the browser: labelgap demo --serve\nOr try a real drug: labelgap find Lipitor")


def _serve(report: "Report", workspace: "Workspace", port: int) -> None:
    from labelgap.ingest.sample import INVENTED
    from labelgap.web.rendering import drug_path
    from labelgap.web.server import create_app, run_server

    def announce(address: str) -> None:
        url = address + drug_path(report.drug)
        warn(f"The sample is at {url}\nWhat you decide there is forgotten when you press Ctrl+C.")
        typer.launch(url)

    app = create_app(workspace)
    app.state.banner = INVENTED
    run_server(app, "127.0.0.1", port, announce)
