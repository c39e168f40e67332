"""Phrases that the pages, the commands and the exports share."""

import datetime
import re

from labelgap.core.label import Label, Status
from labelgap.findings.report import LabelSummary, Report
from labelgap.sources.search.table import SOURCES, URL

CAUTION = (
    "These are hypotheses for a pharmacist to judge. A report does not show that the drug was the cause."
)
DOUBTFUL = "Doubtful: it may be misread"
_OTHER_SOURCES = {"imported": "Your files", URL: "Named pages"}
COMMAND = re.compile(
    r"`(?:labelgap|pip )[^`]*`|\bpip install\b[^\n]*"
    r"|(?<![^\s(])--[a-z][a-z-]+|\bLABELGAP_[A-Z_]+|\bdocs/\S+\.md"
)
# It stands in for a command, in which a full stop or a colon would otherwise end a clause.
_LEFT_OUT = "\0"
_CLAUSE_END = re.compile(r"(?<=[.?;:] )|(?<=\n)")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def sentence(words: str) -> str:
    """Upper-cases the first letter. Unlike `capitalize`, this leaves "QT prolongation" alone."""
    return words[:1].upper() + words[1:]


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%b %Y}"


def source_name(name: str) -> str:
    return SOURCES[name].title if name in SOURCES else _OTHER_SOURCES.get(name, sentence(name))


def without_commands(message: str) -> str:
    """The message without the clauses that name a command, an option or a setting."""
    kept: list[str] = []
    for clause in _CLAUSE_END.split(COMMAND.sub(_LEFT_OUT, message)):
        if _LEFT_OUT not in clause:
            kept.append(clause)
        elif kept:
            kept[-1] = re.sub(r"[;:] $", ". ", kept[-1])
    return "".join(kept).strip()


def label_name(label: Label | LabelSummary) -> str:
    parts = (label.title, label.maker, label.version and f"version {label.version}", label.date)
    return ", ".join(str(part) for part in parts if part)


def limits_of(report: Report) -> list[str]:
    """Returns a warning for each of these that the search is: narrowed, incomplete, cut."""
    narrowed = f"This search is narrowed: {', '.join(report.narrowed)}."
    incomplete = (
        "This search is incomplete, because a service did not answer. What was stored earlier is included. "
        "Check the connection and search again."
    )
    cut = cut_warning(report.cut)
    warnings = ((narrowed, report.narrowed), (incomplete, report.incomplete), (cut, report.cut))
    return [warning for warning, applies in warnings if applies]


def cut_warning(sources: list[str]) -> str:
    return f"This search was cut at its limit, so it may miss effects ({'; '.join(sources)})."


def why_empty(report: Report) -> tuple[str, str]:
    """A heading and a sentence for a report without findings. Only a complete search may say "nothing"."""
    enough = f"{report.request.min_reports} or more independent reports"
    if report.incomplete:
        return (
            "This search is incomplete",
            "Too little was read to say. Search again when the services answer.",
        )
    if report.narrowed:
        return "No finding in this narrowed search", "A search without these limits may have some."
    if report.cut:
        return (
            "No finding in the part that was read",
            "The sources have more. Search again with a higher limit.",
        )
    if not report.documents.found:
        return f"No document names {report.drug.name}", "Search more sources, or add reports of your own."
    if not report.labels:
        return "There is no label to compare with", f"Add the label. So far, no effect has {enough}."
    left, other = (" is left", "other ") if report.refuted else ("", "")
    in_texts = " in the texts" * any(signal.status is not Status.LISTED for signal in report.faers_signals)
    return (
        f"Nothing beyond the label{left}{in_texts}",
        f"No {other}effect that the label lacks has {enough}. That doesn’t rule one out.",
    )
