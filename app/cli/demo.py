"""`labelgap demo`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.serve import Port
from app.cli.terminal import Json, print_json, progress_display, warn

if TYPE_CHECKING:
    from app.discovery.report import Report
    from app.discovery.workspace import Workspace


def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the sample in the workbench.")] = False,
    port: Port = 0,
    as_json: Json = False,
) -> None:
    """Try labelgap on an invented drug. It needs no network, and uses a scratch home."""
    from app.discovery.runner import Runner
    from app.discovery.sample import REQUEST, sample_workspace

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
    from app.cli.report_text import print_report
    from app.discovery.sample import INVENTED
    from app.discovery.views import View, viewed

    shown = viewed(report, View() if as_json else View(evidence=2), workspace.store.documents)
    shown.notes = [INVENTED, *shown.notes]
    if as_json:
        print_json(shown.model_dump(mode="json"))
    else:
        print_report(shown, top=10, set_aside=False)
        warn("\nReview it in the browser: labelgap demo --serve\nOr try a real drug: labelgap find Lipitor")


def _serve(report: "Report", workspace: "Workspace", port: int) -> None:
    from app.discovery.sample import INVENTED
    from app.web.formats import drug_path
    from app.web.server import create_app, run_server

    def announce(address: str) -> None:
        url = address + drug_path(report.drug)
        warn(f"The sample is at {url}\nWhat you decide there is forgotten when you press Ctrl+C.")
        typer.launch(url)

    app = create_app(workspace)
    app.state.banner = INVENTED
    run_server(app, "127.0.0.1", port, announce)
