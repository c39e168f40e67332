"""`labelgap screen`."""

from typing import Annotated

import typer

from app.cli.find import Before, MinReports
from app.cli.terminal import Json, console, open_workspace, print_json, progress_display, say


def screen(
    drugs: Annotated[
        list[str] | None, typer.Argument(help="Every drug in the store when none is named.")
    ] = None,
    before: Before = None,
    min_reports: MinReports = 2,
    top: Annotated[int, typer.Option(min=1, help="Findings to show.")] = 100,
    as_json: Json = False,
) -> None:
    """Rank findings across many drugs. This builds the background for PRR, ROR and IC."""
    from app.cli.report_text import CAUTION, findings_table
    from app.review import screening

    day = before.date() if before else None
    with progress_display() as progress:
        result = screening.screen(
            open_workspace(), drugs or (), before=day, min_reports=min_reports, top=top, progress=progress
        )
    if as_json:
        print_json(result.model_dump(mode="json"))
        return
    say(
        f"Screened {result.drugs:,} drugs, and stored their counts as background version {result.background}."
    )
    if result.without_label:
        say(f"{len(result.without_label):,} have no stored label, and rank last.")
    console().print(findings_table(result.findings, [finding.drug for finding in result.findings]))
    say(CAUTION)
