"""The answer to a question, a grid and a screening, as a person reads them in a terminal."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from labelgap.cli.report_text import STYLES, findings_table, passage_text, quoted, safe_text
from labelgap.cli.terminal import console
from labelgap.core.label import Status
from labelgap.review.asking.answer import Answer, DrugAnswer, Literature
from labelgap.review.asking.grid import Grid
from labelgap.review.asking.wording import (
    GAP_MEANING,
    RANKING_CAUTION,
    across_class,
    class_mate_name,
    taken_as,
    why_no_faers,
    why_no_reports,
)
from labelgap.review.faers_wording import faers_sentence
from labelgap.review.screening import Screening
from labelgap.review.wording import CAUTION, counted, day, label_name, sentence, source_name

PASSAGES_FOR_ONE, PASSAGES_FOR_SEVERAL, PASSAGES_SET_ASIDE = 10, 1, 2
PAPERS_SHOWN, NAMED = 10, 20
# More columns don't fit a terminal, so the grid is told row by row.
WIDEST_GRID = 9
# What the drugs' columns share of a line.
GRID_LETTERS = 80
SCREENED_GRID_ROWS = 10
_MARKS = {Status.LISTED: "yes", Status.RELATED: "near", Status.UNLISTED: "no", Status.NO_LABEL: "?"}


def print_answer(answer: Answer, passages: int | None, top: int) -> None:
    parts = list(_heading(answer))
    if len(answer.drugs) == 1:
        parts += _one_drug(answer.drugs[0], passages)
    elif answer.drugs:
        parts += _ranking(answer.drugs, PASSAGES_FOR_SEVERAL if passages is None else passages)
    if answer.grid:
        parts += _grid(answer.grid, top)
    _print([*parts, safe_text(f"\n{CAUTION}", "dim")])


def print_screening(result: Screening) -> None:
    lines = [
        f"Screened {result.drugs:,} drugs, and stored their counts as background version {result.background}."
    ]
    if result.without_label:
        lines.append(f"{len(result.without_label):,} have no stored label, and rank last.")
    if unread := [each.drug for each in result.screened if not each.documents]:
        more = f" and {len(unread) - NAMED:,} more" if unread[NAMED:] else ""
        lines.append(
            f"No stored document is about {', '.join(unread[:NAMED])}{more}. --search looks for some."
        )
    lines += (
        f"{each.drug}: {what}" for each in result.screened for what in (*each.incomplete, *each.cut_short)
    )
    table = findings_table(result.findings, [finding.drug for finding in result.findings])
    grids = (part for grid in result.grids for part in _grid(grid, SCREENED_GRID_ROWS))
    _print([*map(safe_text, lines), table, *grids, safe_text(CAUTION)])


def _print(parts: Iterable[RenderableType]) -> None:
    out = console()
    for part in parts:
        out.print(part)


def _heading(answer: Answer) -> Iterator[RenderableType]:
    drugs = ", ".join(answer.names)
    yield safe_text(f"{sentence(answer.effect)} with {drugs}" if answer.effect else sentence(drugs), "bold")
    if taken := taken_as(answer):
        yield safe_text(taken)
    if summary := across_class(answer):
        yield safe_text(summary)
    if answer.suggestions:
        yield safe_text(f"Or did you mean: {'; '.join(answer.suggestions)}?", "yellow")
    yield from (safe_text(f"Note: {note}", "yellow") for note in answer.notes)


def _one_drug(answer: DrugAnswer, passages: int | None) -> Iterator[RenderableType]:
    yield from _limits(answer)
    yield Text("\n") + _verdict(answer) + safe_text(f". {answer.why}")
    if answer.decision:
        yield safe_text(
            f"Decided by {answer.decision.user}: {answer.decision.choice}. {answer.decision.notes}"
        )
    yield from _section("The label", _label(answer))
    shown = PASSAGES_FOR_ONE if passages is None else passages
    yield from _section(counted(answer.reports, "independent report"), _reports(answer, shown))
    yield from _section("Set aside", _set_aside(answer, PASSAGES_SET_ASIDE if passages is None else passages))
    if answer.literature:
        yield from _section(
            f"The literature, searched on {day(answer.literature.searched)}", _papers(answer.literature)
        )
    yield from _section("FAERS", _faers(answer))
    yield from _section("The class", _class(answer))


def _ranking(answers: list[DrugAnswer], passages: int) -> Iterator[RenderableType]:
    table = Table("#", "Drug", "Verdict", box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Reports", justify="right")
    table.add_column("Score", justify="right")
    table.add_column("Why")
    for rank, each in enumerate(answers, start=1):
        figures = f"{each.reports:,}", f"{each.score:.1f}"
        table.add_row(str(rank), safe_text(each.drug), _verdict(each), *figures, safe_text(each.why))
    yield table
    yield safe_text(RANKING_CAUTION, "dim")
    for rank, each in enumerate(answers, start=1):
        lines = [*_limits(each), *_quotes(each), *map(passage_text, each.evidence[:passages])]
        yield from _section(f"{rank}. {each.drug}", lines)


def _section(title: str, lines: Iterable[Text]) -> Iterator[RenderableType]:
    if indented := [Padding(line, (0, 0, 0, 3), expand=False) for line in lines]:
        yield safe_text(f"\n{title}", "bold")
        yield from indented


def _verdict(answer: DrugAnswer) -> Text:
    words = (
        answer.status.replace("_", " ") + ", graver" * answer.graver + ", overruled" * bool(answer.overruled)
    )
    return Text(sentence(words), STYLES[answer.status])


def _limits(answer: DrugAnswer) -> Iterator[Text]:
    yield from (safe_text(f"INCOMPLETE: {what}", "bold red") for what in answer.incomplete)
    yield from (safe_text(f"Note: {note}", "yellow") for note in answer.notes)


def _label(answer: DrugAnswer) -> Iterator[Text]:
    yield safe_text(answer.reason)
    yield from _quotes(answer)
    if answer.labels and not (answer.label_mentions or answer.label_match):
        yield safe_text(f"Read: {label_name(answer.labels[0])}", "dim")


def _quotes(answer: DrugAnswer) -> Iterator[Text]:
    yield from (safe_text(f"{sentence(each.place)}: {quoted(each.quote)}") for each in answer.label_mentions)
    if answer.label_match and not answer.label_mentions:
        yield safe_text(f"Label: {quoted(answer.label_match)}")


def _reports(answer: DrugAnswer, shown: int) -> Iterator[Text]:
    if not answer.reports:
        yield safe_text(why_no_reports(answer))
    if answer.includes:
        yield safe_text(f"As: {_tally(answer.counts.forms)}.")
    yield from map(passage_text, answer.evidence[:shown])
    if answer.reports > shown:
        yield safe_text(f"The first {shown} of {answer.reports:,}. --evidence shows more.", "dim")
    if answer.nearby:
        yield safe_text(f"Close or broader effects, not counted: {_tally(answer.nearby)}.")


def _set_aside(answer: DrugAnswer, shown: int) -> Iterator[Text]:
    for entry in answer.set_aside:
        yield safe_text(f"{sentence(entry.reason)}: {entry.effect} in {counted(entry.documents, 'document')}")
        yield from map(passage_text, entry.evidence[:shown])


def _papers(literature: Literature) -> Iterator[Text]:
    for source in literature.sources:
        failed = source.status != "ok" and f"FAILED{' in part' * bool(source.extent)}: {source.reason}"
        outcome = "; ".join(filter(None, [source.extent, failed or None]))
        yield safe_text(f"{source_name(source.name)}: {outcome}", "bold red" if failed else "")
        yield from (safe_text(query, "dim") for query in source.queries[-1:])
    for paper in literature.papers[:PAPERS_SHOWN]:
        details = (
            paper.study_type,
            paper.date and paper.date.year,
            paper.url,
            not paper.counted and "not counted",
        )
        yield safe_text(f"- {paper.title or 'Untitled'} [{', '.join(map(str, filter(None, details)))}]")
    if len(literature.papers) > PAPERS_SHOWN:
        yield safe_text(
            f"The first {PAPERS_SHOWN} of {len(literature.papers):,}. --json has them all.", "dim"
        )


def _faers(answer: DrugAnswer) -> Iterator[Text]:
    yield safe_text(faers_sentence(answer.faers_evidence) if answer.faers_evidence else why_no_faers(answer))
    yield from (
        safe_text(f"{sentence(name)}: {faers_sentence(own)}") for name, own in answer.faers_others.items()
    )
    yield from (
        safe_text(note, "dim") for note in (answer.faers_summary.notes if answer.faers_summary else ())
    )


def _class(answer: DrugAnswer) -> Iterator[Text]:
    for status in Status:
        if names := [class_mate_name(each) for each in answer.class_labels or () if each.status is status]:
            lead = "No label at hand" if status is Status.NO_LABEL else sentence(status)
            yield Text(lead, STYLES[status]) + safe_text(f": {', '.join(names)}")


def _grid(grid: Grid, top: int) -> Iterator[RenderableType]:
    yield safe_text(f"\nLabels and reports: {grid.title}", "bold")
    yield _cells(grid, top) if len(grid.drugs) <= WIDEST_GRID else _gaps(grid, top)
    more = (
        f" The first {top} of {len(grid.rows)} effects; --output writes them all." if grid.rows[top:] else ""
    )
    yield safe_text(f"{GAP_MEANING}{more}", "dim")
    bases = (f"{column.drug} ({column.label_words}, {column.documents:,} read)" for column in grid.drugs)
    yield safe_text(f"{'; '.join(bases)}.", "dim")


def _cells(grid: Grid, top: int) -> Table:
    key = "Whether the label lists it (yes, near, no, GAP, or ? for no label), and the reports."
    table = Table("Effect", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption=key)
    for column in grid.drugs:
        table.add_column(safe_text(column.drug[: GRID_LETTERS // len(grid.drugs) - 2]), no_wrap=True)
    for row in grid.rows[:top]:
        marks = (f"{'GAP' if cell.gap else _MARKS[cell.status]} {cell.reports or ''}" for cell in row.cells)
        cells = (Text(mark, "bold red" if mark.startswith("GAP") else "") for mark in marks)
        table.add_row(safe_text(row.effect + " (serious)" * row.serious), *cells)
    return table


def _gaps(grid: Grid, top: int) -> Table:
    table = Table(
        "Effect", "Labels that list it", "Reports", "Gaps (reports)", box=box.SIMPLE_HEAD, pad_edge=False
    )
    labels = sum(column.has_label for column in grid.drugs)
    for row in grid.rows[:top]:
        gaps = {
            column.drug: cell.reports for column, cell in zip(grid.drugs, row.cells, strict=True) if cell.gap
        }
        figures = f"{row.listed} of {labels}", f"{sum(cell.reports for cell in row.cells):,}"
        table.add_row(safe_text(row.effect + " (serious)" * row.serious), *figures, safe_text(_tally(gaps)))
    return table


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())
