"""`labelgap export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from labelgap.cli.terminal import open_workspace, warn
from labelgap.core.errors import BadInput
from labelgap.core.user import local_user


def export(
    drug: Annotated[str, typer.Argument(help="A drug that has been searched for.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Standard output when left out.")
    ] = None,
    suffix: Annotated[
        Literal["csv", "xlsx", "ris", "html", "faers.csv"] | None,
        typer.Option(
            "--format",
            help="The output's suffix, or else csv. html is the dossier, and faers.csv the FAERS signals.",
        ),
    ] = None,
    listed: Annotated[bool, typer.Option("--all", help="Add the effects that the label lists.")] = False,
    run: Annotated[
        str | None, typer.Option(help="Export this run, such as a narrowed one. `find` names it.")
    ] = None,
) -> None:
    """Export a drug's findings. CSV, Excel and the dossier hold the decisions; RIS the papers."""
    from labelgap.review.export import FORMATS, export_content
    from labelgap.review.results import ResultRepository
    from labelgap.review.wording import limits_of
    from labelgap.run.runner import Runner

    name = output.name.lower() if output else ".csv"
    by_ending: str = max((each for each in FORMATS if name.endswith(f".{each}")), key=len, default="")
    kind = suffix or by_ending
    if kind not in FORMATS:
        raise BadInput(
            f"The format of {output} is not clear. End it in .{', .'.join(FORMATS)}, or use --format."
        )
    if kind == "xlsx" and output is None and sys.stdout.isatty():
        raise BadInput("A workbook cannot be shown in a terminal. Name a file with --output.")
    workspace = open_workspace(existing=True)
    named = workspace.resources().catalog.resolve(drug)
    reviewed = ResultRepository(Runner(workspace)).latest(named.key, run, named.product)
    if reviewed is None:
        raise BadInput(f'No search for {drug} is stored. Run `labelgap find "{drug}"` first.')
    workspace.store.runs.keep(reviewed.report.run)
    content = export_content(reviewed, workspace.store.documents, local_user().name, listed=listed)
    _write(FORMATS[kind].write(content), output)
    others = {"ris": f"Papers: {len(content.papers):,}", "faers.csv": f"Signals: {len(content.signals):,}"}
    held = others.get(kind, f"Findings: {len(content.rows):,}")
    warn(f"{held}, from the search of {content.report.created:%Y-%m-%d}{f', in {output}' if output else ''}.")
    for limit in limits_of(content.report):
        warn(limit)


def _write(data: bytes, output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.write(data)
        return
    try:
        output.write_bytes(data)
    except OSError as error:
        raise BadInput(f"{output} cannot be written: {error.strerror}.") from None
