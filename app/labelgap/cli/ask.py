"""`labelgap ask` and `labelgap screen`, which take lists and classes of drugs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.find import Before, MinReports
from labelgap.cli.terminal import (
    Json,
    Offline,
    open_client,
    open_workspace,
    print_json,
    progress_display,
    warn,
)
from labelgap.core import limits
from labelgap.core.errors import BadInput

if TYPE_CHECKING:
    from labelgap.review.asking.drug_lists import Unrecognised

Output = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="Also write this .xlsx or .csv file.")
]
SCREENED_SHOWN = 100
UNRECOGNISED_NAMED = 20


def ask(
    drugs: Annotated[
        list[str] | None,
        typer.Argument(
            help="Drugs, with or without doses, or classes such as statins. - reads a pasted list."
        ),
    ] = None,
    effect: Annotated[
        str | None,
        typer.Option("--effect", "-e", help="In any wording. Without it, the labels are compared."),
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="A medication list: a table, or a drug on each line.")
    ] = None,
    offline: Offline = False,
    pages: Annotated[
        int | None,
        typer.Option(min=1, max=limits.HITS_PER_SOURCE, help="Papers per index and drug. Without it, 200."),
    ] = None,
    evidence: Annotated[
        int | None,
        typer.Option(min=0, help="Passages per list: 10 for one drug, 1 for several, all in JSON."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Rows of the grid to show.")] = 25,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask the online services again.")] = False,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Ask whether a drug may cause an effect, which of several it is, or how a class's labels differ."""
    from labelgap.review.asking.asker import checked_question

    kind = _spreadsheet_kind(output)
    entries = [typer.get_text_stream("stdin").read() if name == "-" else name for name in drugs or ()]
    question = checked_question(
        drugs=[*entries, *_entries(file)], effect=effect, offline=offline, pages=pages
    )
    with progress_display() as progress:
        answer = open_client().asker.ask(question, progress, refresh=refresh)
    if as_json:
        print_json(answer.with_passages(evidence).model_dump(mode="json"))
    else:
        from labelgap.cli.answer_text import print_answer

        print_answer(answer, evidence, top)
    if output:
        from labelgap.review.asking.sheets import answer_sheets, spreadsheet

        _write(spreadsheet(answer_sheets(answer), kind), output)
    _refuse(answer.unrecognised)


def screen(
    drugs: Annotated[
        list[str] | None, typer.Argument(help="Drugs or classes. Every drug in the store when none is named.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="A formulary: a table, or a drug on each line.")] = None,
    search: Annotated[
        bool, typer.Option("--search", help="First search online for each drug, as find does.")
    ] = False,
    before: Before = None,
    min_reports: MinReports = 2,
    top: Annotated[
        int | None, typer.Option(min=1, help="Findings to show: 100. A file gets them all.")
    ] = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Rank findings across many drugs. A broad screening becomes the background for their ratios."""
    from labelgap.cli.answer_text import print_screening
    from labelgap.review import screening
    from labelgap.review.asking.sheets import screening_sheets, spreadsheet

    kind, shown = _spreadsheet_kind(output), top or SCREENED_SHOWN
    with progress_display() as progress:
        result = screening.screen(
            open_workspace(),
            drugs or (),
            formulary=_entries(file),
            search=search,
            compare=bool(drugs or file),
            before=before.date() if before else None,
            min_reports=min_reports,
            top=None if output else shown,
            progress=progress,
        )
    first = result.model_copy(update={"findings": result.findings[:shown]})
    if as_json:
        print_json(first.model_dump(mode="json"))
    else:
        print_screening(first)
    if output:
        _write(spreadsheet(screening_sheets(result), kind), output)
    _refuse(result.unrecognised)


def _entries(file: Path | None) -> list[str]:
    from labelgap.review.asking.drug_lists import entries_of_file

    return entries_of_file(file) if file else []


def _spreadsheet_kind(output: Path | None) -> str:
    """Checked first, since the work can take minutes."""
    kind = output.suffix.lower().removeprefix(".") if output else "xlsx"
    if kind not in ("xlsx", "csv"):
        raise BadInput(f"The format of {output} is not clear. End it in .xlsx or .csv.")
    if output and not output.parent.is_dir():
        raise BadInput(f"{output} cannot be written: there is no folder {output.parent}.")
    return kind


def _write(data: bytes, output: Path) -> None:
    from labelgap.core.files import write_whole

    write_whole(output, data)
    warn(f"Wrote {output}.")


def _refuse(unrecognised: "list[Unrecognised]") -> None:
    """The other entries have been answered. The exit code tells a script that some were not."""
    from labelgap.review.asking.wording import left_out

    if unrecognised:
        rest = len(unrecognised) - UNRECOGNISED_NAMED
        more = [f"Nor were {rest:,} more. --json and an .xlsx file name them all."] if rest > 0 else []
        raise BadInput("\n".join([*map(left_out, unrecognised[:UNRECOGNISED_NAMED]), *more]))
