"""`labelgap export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from labelgap.cli.terminal import open_workspace, progress_display, warn
from labelgap.core.errors import BadInput
from labelgap.core.user import local_user
from labelgap.review.export.formats import Format, chosen_format


def export(
    drug: Annotated[str, typer.Argument(help="A drug. Without --effect, one that has been searched for.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Standard output when left out.")
    ] = None,
    named: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="The output's suffix when left out. html and docx are for reading, and xml is E2B(R3).",
        ),
    ] = None,
    effect: Annotated[str | None, typer.Option(help="Write up this one effect, with its cases.")] = None,
    case: Annotated[
        str | None, typer.Option(help="Draft a report of this case: its number in the write-up, or its PMID.")
    ] = None,
    listed: Annotated[
        bool,
        typer.Option("--all", help="Add the effects that the label lists. With --effect, list every case."),
    ] = False,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="In the dossier, also write up what nobody has decided on.")
    ] = False,
    run: Annotated[
        str | None, typer.Option(help="Export this run, such as a narrowed one. `find` names it.")
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="With --effect: use only what is stored.")
    ] = False,
) -> None:
    """Export a drug's findings or dossier, the assessment of one effect, or one case as E2B(R3)."""
    from labelgap.api.client import Client
    from labelgap.api.exporting import Exporter

    suffix = chosen_format(named, output, effect=effect is not None, case=case is not None)
    if suffix in ("xlsx", "docx") and output is None and sys.stdout.isatty():
        raise BadInput(f"A .{suffix} file cannot be shown in a terminal. Name a file with --output.")
    exporter = Exporter(Client(open_workspace(existing=effect is None or offline)), local_user().name)
    with progress_display() as progress:
        made = exporter.export(
            drug,
            suffix,
            effect=effect,
            case=case,
            listed=listed,
            unreviewed=unreviewed,
            run=run,
            offline=offline,
            progress=progress,
        )
    if output:
        made.save(output)
    else:
        sys.stdout.buffer.write(made.content)
    warn(f"{made.summary}{f', in {output}' if output else ''}.")
    for line in (*made.warnings, *["Still to fill in:"] * bool(made.to_fill_in)):
        warn(line)
    for gap in made.to_fill_in:
        warn(f"  {gap}")
