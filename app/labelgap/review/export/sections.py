"""The parts that the dossier and an assessment both have, worded for a reader who has never used labelgap."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

from labelgap.core.label import Quote, Status
from labelgap.findings.report import Decided, Evidence, FaersSignal, Finding, LabelSummary, SourceSummary
from labelgap.review.export.printing.blocks import Block, Paragraph, Span, Text
from labelgap.review.wording import (
    DOUBTFUL,
    counted,
    day,
    label_name,
    sentence,
    source_name,
    without_commands,
)

PASSAGE_CHARACTERS = 120
# After a title or a list's item, which has no full stop of its own.
_LINE_BREAK = re.compile(r"(?<=\w)\n")
_STATUSES = {
    Status.LISTED: "Listed",
    Status.RELATED: "Related term listed",
    Status.UNLISTED: "Not listed",
    Status.NO_LABEL: "No label to compare with",
}


def drug_title(name: str, ingredients: Sequence[str]) -> str:
    generic = " + ".join(ingredients)
    return generic if name.lower() == generic else f"{name} ({generic})"


def prepared(when: datetime.datetime, user: str, basis: str = "") -> Paragraph:
    return Paragraph(Span(f"Prepared by {user} on {day(when)}{basis}.", "muted"))


def status_words(judged: Finding | FaersSignal) -> str:
    return "Graver than what is listed" if judged.graver else _STATUSES[judged.status]


def label_status(judged: Finding | FaersSignal) -> list[str | Span]:
    """The verdict with its reason, and who overruled it."""
    if not (by := judged.overruled):
        return [Span(f"{status_words(judged)}.", "strong"), f" {judged.reason}"]
    signed = f" So ruled by {by.user} on {day(by.when)}, in place of “{_STATUSES[by.was].lower()}”. {by.note}"
    return [Span(f"{status_words(judged)}.", "strong"), signed]


def decision_words(decision: Decided) -> list[str | Span]:
    signed = f", by {decision.user} on {day(decision.when)}, at {counted(decision.reports, 'report')}."
    grown = Span(" The evidence has grown since.", "alert") if decision.grown else ""
    return [Span(sentence(decision.choice), "strong"), signed, grown]


def passage(evidence: Evidence, reach: int | None = None) -> list[str | Span]:
    """The passage in quotation marks, with its effect marked. `reach` cuts it to that much on each side."""
    before, after = evidence.passage[: evidence.start], evidence.passage[evidence.end :]
    if reach and len(before) > reach:
        before = "… " + before[-reach:].partition(" ")[2]
    if reach and len(after) > reach:
        after = after[:reach].rpartition(" ")[0] + " …"
    before, effect, after = (
        _LINE_BREAK.sub(". ", words).replace("\n", " ")
        for words in (before, evidence.passage[evidence.start : evidence.end], after)
    )
    doubt = Span(f" {DOUBTFUL}.", "alert") if evidence.doubtful else ""
    return [f"“{before}", Span(effect, "marked"), f"{after}”", doubt]


def cautions(out_of_date: Sequence[str], limits: Sequence[str]) -> Iterator[Block]:
    """What a reader must know before trusting anything else."""
    if out_of_date:
        yield Paragraph([Span("Out of date. ", "strong"), " ".join(out_of_date)], "notice")
    if limits:
        yield Paragraph(" ".join(limits), "notice")


def source_rows(sources: Iterable[SourceSummary], lead: str = "") -> Iterator[tuple[str, Text]]:
    """For a search log: what each source gave, and what it was asked."""
    for source in sources:
        queries = (Span(f"\n{query}", "muted") for query in source.queries)
        yield source_name(source.name), [lead + _outcome(source), *queries]


def basis_rows(labels: Sequence[LabelSummary], notes: Sequence[str]) -> Iterator[tuple[str, Text]]:
    """The end of a search log."""
    if labels:
        names = [Span(label_name(label), link=label.url) for label in labels]
        yield "Labels", [part for name in names for part in ("\n", name)][1:]
    if notes:
        yield "Limits", " ".join(map(without_commands, notes))
    yield (
        "Method",
        f"The texts and labels were read by a program (labelgap {version('labelgap')}), which can misread. "
        "Counts are of reports, not incidences.",
    )


def _outcome(source: SourceSummary) -> str:
    reason = without_commands(source.reason or "")
    if source.status == "failed":
        return f"Failed: {reason}"
    found = counted(source.documents, "document") + f", {source.relevant:,} relevant" * bool(source.relevant)
    partial = f" Partial: {reason}" if source.status == "partial" else ""
    return f"{sentence('; '.join(filter(None, (source.extent, found))))}.{partial}"


def quoted(quote: Quote) -> list[str | Span]:
    incidence = f" Incidence: {quote.incidence.text}." if quote.incidence else ""
    return [f"“{quote.with_headers}”{incidence} ", Span(f"({quote.section}; {quote.credit})", "muted")]
