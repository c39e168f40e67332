"""`labelgap import` and `labelgap update`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.terminal import Json, open_workspace, print_json, progress_display, say, warn
from labelgap.core.document import Kind
from labelgap.core.errors import BadInput, LabelgapError

if TYPE_CHECKING:
    from labelgap.drugs.fda_files import ImportedFile

cli = typer.Typer(help="Load your own files or folders.", no_args_is_help=True, rich_markup_mode=None)

Paths = Annotated[list[Path], typer.Argument(help="Files or folders.")]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")]


@cli.command()
def documents(
    paths: Paths,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help="The column that holds a field: text=Comment."),
    ] = None,
    drug: Annotated[
        str | None, typer.Option(help="The drug of every row that names none. It may be a new one.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="What sort of text this is.")] = None,
    collection: Annotated[
        str | None, typer.Option(help="A name that keeps these rows apart from others.")
    ] = None,
    day_first: DayFirst = None,
    as_json: Json = False,
) -> None:
    """Load reviews, posts, papers or pages: tables, JSON Lines, HTML, WARC, PDF, text, PubMed, JATS, RIS."""
    from labelgap.ingest.documents import ImportResult, import_documents
    from labelgap.sources.files import ImportOptions

    workspace = open_workspace()
    options = ImportOptions(_columns(column or ()), collection, drug, kind, day_first)
    counts = ImportResult()
    try:
        with progress_display() as progress:
            import_documents(
                workspace,
                paths,
                options,
                warn,
                lambda c: progress("importing", c.added + c.known, None),
                counts,
            )
    except BaseException:
        warn(counts.stopped_notice())
        raise
    if as_json:
        print_json(asdict(counts))
    else:
        say(_summary("documents", counts.added, counts.known, counts.bad))
        if counts.undated:
            say(f"Kept without a date, which could not be read: {counts.undated:,}.")
        if counts.updated:
            say(f"Stored rows that now have more of their columns or text: {counts.updated:,}.")
    for line in counts.notice():
        warn(line)
    if counts.blocked:
        warn(f"Left out because of `labelgap forget`: {counts.blocked:,}.")
    if not counts.added + counts.known + counts.blocked:
        raise BadInput("No document could be read from what was given.")


@cli.command()
def labels(
    paths: Paths,
    drug: Annotated[
        str | None, typer.Option(help="The drug, for files that don't name their ingredients.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Load labels: SPL XML, openFDA JSON and its bulk zips, saved DailyMed pages, PDF or text."""
    from labelgap.ingest.labels import import_labels

    result = import_labels(open_workspace(), paths, drug)
    for problem in (*result.refused, *result.notes):
        warn(problem)
    if as_json:
        print_json({name: getattr(result, name) for name in ("added", "known", "refused", "notes")})
    else:
        say(_summary("labels", result.added, result.known, len(result.refused)))
    if not result.added + result.known:
        raise BadInput("No label could be read from what was given.")


@cli.command()
def drugs(paths: Paths, as_json: Json = False) -> None:
    """Load the FDA's drug lists: Drugs@FDA and the NDC directory, zipped or not."""
    from labelgap.drugs.fda_files import import_drug_files

    _print_drug_files(import_drug_files(paths, open_workspace().settings.home).files, as_json)


@cli.command()
def meddra(folder: Annotated[Path, typer.Argument(help="The MedAscii folder of a release.")]) -> None:
    """Load your licensed MedDRA files, so that findings carry codes."""
    from labelgap.findings.meddra import import_meddra

    say(f"Loaded {import_meddra(folder, open_workspace().settings.home):,} MedDRA terms.")


@cli.command()
def vocabulary(
    paths: Annotated[list[Path], typer.Argument(help="CHV's flat file, or MRCONSO.RRF.")],
    as_json: Json = False,
) -> None:
    """Add more wordings of effects from the Consumer Health Vocabulary or UMLS."""
    from labelgap.ingest.vocabularies import import_vocabulary

    workspace = open_workspace()
    added = import_vocabulary(paths, workspace.settings.home, workspace.resources().vocabulary)
    if as_json:
        print_json(asdict(added))
    elif added.file:
        say(f"Added {added.wordings:,} wordings of {added.effects:,} effects, in {added.file}.")
    else:
        say("No wording was new to the dictionary.")


@cli.command()
def faers(paths: Paths, day_first: DayFirst = None, as_json: Json = False) -> None:
    """Load FAERS cases: the FDA's quarterly files, the dashboard's export, or a case-drug-event table."""
    from labelgap.ingest.faers import import_faers

    with progress_display() as progress:
        result = import_faers(open_workspace(), paths, progress, day_first)
    for note in result.notes:
        warn(note)
    if as_json:
        print_json(asdict(result))
    else:
        say(
            f"FAERS cases now stored: {result.cases:,} for ratios, and {result.selected_cases:,} for counts "
            f"only. Rows passed over: {result.bad_rows:,}."
        )


def update(as_json: Json = False) -> None:
    """Download the FDA's drug lists."""
    from labelgap.run.drug_files import STEP, update_drug_files

    with progress_display() as progress:
        progress(STEP, 0, None)
        loaded, failures = update_drug_files(open_workspace().settings)
    _print_drug_files(loaded, as_json)
    if failures:
        advice = (
            "What was loaded before still serves. Files downloaded by hand load with `labelgap import drugs`."
        )
        raise LabelgapError("\n".join([*failures, advice]))


def _print_drug_files(files: "Sequence[ImportedFile]", as_json: bool) -> None:
    for file in files:
        if file.bad_rows:
            warn(f"{file.path}: passed over the malformed row(s) {', '.join(map(str, file.bad_rows[:50]))}.")
        if not as_json:
            say(f"Loaded {file.products:,} products from {file.name}.")
    if as_json:
        print_json([asdict(file) for file in files])


def _summary(what: str, added: int, known: int, bad: int) -> str:
    return f"Added {added:,} {what}. Already stored: {known:,}. Passed over: {bad:,}."


def _columns(pairs: Sequence[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        field, _, name = pair.partition("=")
        if not name:
            raise BadInput(f"--column takes FIELD=NAME, such as text=Comment, not {pair!r}.")
        columns.setdefault(field.strip().lower(), []).append(name)
    return columns
