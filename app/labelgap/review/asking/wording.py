"""Phrases about an answer that the page, the command and the spreadsheet share."""

from labelgap.core.label import Status
from labelgap.review.asking.answer import Answer, ClassLabel, DrugAnswer
from labelgap.review.asking.drug_lists import Unrecognised
from labelgap.review.asking.grid import GridCell
from labelgap.review.wording import counted

RANKING_CAUTION = (
    "The order weighs labels and reports, and knows nothing of the patient. "
    "When each drug was started or changed matters more."
)
GAP_MEANING = "A gap is an effect that one label lacks, though most other labels of its class list it."
_ACROSS_CLASS = {
    Status.LISTED: "Listed for",
    Status.RELATED: "Something related is listed for",
    Status.UNLISTED: "Not listed for",
    Status.NO_LABEL: "No label is at hand for",
}
_ONLY_OTC = "Only an OTC label, which names few effects, is at hand for"


def taken_as(answer: Answer) -> str | None:
    """Says what the words were taken to mean, unless they are the effect's own name."""
    if not answer.asked or not answer.effect or answer.asked.lower() == answer.effect.lower():
        return None
    return f"“{answer.asked}” was taken as {answer.effect}."


def across_class(answer: Answer) -> str | None:
    """Sums up a question about one class. Whether that makes it a class effect is for the reader to say."""
    if not (answer.grid and answer.drugs and answer.names == answer.classes[:1]):
        return None
    otc = {column.drug for column in answer.grid.drugs if column.drug_facts}
    groups: dict[str, list[str]] = {words: [] for words in (*_ACROSS_CLASS.values(), _ONLY_OTC)}
    for each in answer.drugs:
        silent = each.status is Status.UNLISTED and each.drug in otc
        groups[_ONLY_OTC if silent else _ACROSS_CLASS[each.status]].append(each.drug)
    labels = [f"{words} {', '.join(drugs)}." for words, drugs in groups.items() if drugs]
    reported = ", ".join(f"{each.drug} ({each.reports:,})" for each in answer.drugs if each.reports)
    read = f"Reported for {reported}." if reported else "None of the documents that were read reports it."
    return " ".join([*labels, read])


def class_mate_name(mate: ClassLabel) -> str:
    return f"{mate.drug} (OTC label, which names few effects)" if mate.drug_facts else mate.drug


def left_out(entry: Unrecognised) -> str:
    hint = f" Did you mean: {'; '.join(entry.suggestions)}?" if entry.suggestions else ""
    return f"{entry.text[:200]!r} was not recognised, and is left out.{hint}"


def why_no_reports(answer: DrugAnswer) -> str:
    """Only a whole search of the literature may say that it found none."""
    read = (
        f"None of the {counted(answer.documents, 'document')} about {answer.drug} reports it."
        if answer.documents
        else f"No document at hand names {answer.drug}."
    )
    if answer.literature is None:
        return f"{read} The literature was not searched."
    if any(source.status != "ok" for source in answer.literature.sources):
        return f"{read} The search of the literature failed, so there may be reports."
    if any(source.cut for source in answer.literature.sources):
        return f"{read} The search of the literature was cut short, so there may be reports."
    return f"{read} That doesn’t rule it out."


def why_no_faers(answer: DrugAnswer) -> str:
    """For an answer without a count of the effect's FAERS reports."""
    if (summary := answer.faers_summary) is None:
        return "FAERS was not consulted."
    if summary.failure or summary.reports is None:
        return "The count is unknown."
    if summary.cut:
        return "It is not among the drug’s commonest terms, which are all that openFDA gives."
    return "No count could be had under these words."


def cell_words(cell: GridCell) -> str:
    """Such as "GAP (3)": the verdict, with the number of reports."""
    verdict = "GAP" if cell.gap else "no label" if cell.status is Status.NO_LABEL else cell.status.value
    return f"{verdict} ({cell.reports:,})" if cell.reports else verdict
