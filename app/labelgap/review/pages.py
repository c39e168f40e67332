"""A run's pages after reviewers' judgements: which are relevant now, and what each counts for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from labelgap.findings.report import RankedPassage, SetAside
from labelgap.findings.tally import Reason
from labelgap.review.corrections import Corrections
from labelgap.review.decisions import PageChoice
from labelgap.review.evidence import RunEvidence, page_of


def judged_pages(original: RunEvidence, corrections: Corrections) -> dict[str, Any]:
    """The report's fields that judgements of pages change. A judged page stays in its list."""
    report, judgements = original.report, corrections.pages
    marked = {page_of(each.document) for reports in original.added.values() for each in reports}

    def judged(page: RankedPassage, kept: bool) -> RankedPassage:
        key = page_of(page.document)
        if key not in judgements and key not in marked:
            return page
        relevant = judgements.get(key) != PageChoice.IRRELEVANT
        return page.model_copy(update={"judgement": judgements.get(key), "overturned": relevant != kept})

    passages = [judged(page, kept=True) for page in report.passages]
    rejected = [judged(page, kept=False) for page in report.rejected]
    gained = Counter(page.source for page in rejected if page.overturned)
    gained.subtract(page.source for page in passages if page.overturned)
    sources = [s.model_copy(update={"relevant": s.relevant + gained[s.name]}) for s in report.sources]
    return {"passages": passages, "rejected": rejected, "sources": sources}


def without_restored(entry: SetAside, corrections: Corrections) -> SetAside:
    """What was set aside for being in rejected pages, less those that a reviewer brought back."""
    if entry.reason != Reason.REJECTED or not corrections.pages:
        return entry
    left = [e for e in entry.evidence if corrections.pages.get(page_of(e.document)) != PageChoice.RELEVANT]
    documents = entry.documents - len(entry.evidence) + len(left)
    return entry.model_copy(update={"evidence": left, "documents": documents})


def pages_of_tab(own: Sequence[RankedPassage], others: Sequence[RankedPassage]) -> list[RankedPassage]:
    """Those that reviewers sent over from the other list, and then the list's own.

    One that was sent away stays too, so that judging a page never moves the ones below it.
    """
    return [*(page for page in others if page.overturned), *own]


def standing(own: Sequence[RankedPassage], others: Sequence[RankedPassage]) -> int:
    """How many pages belong in a list after the reviewers' judgements."""
    return sum(not page.overturned for page in own) + sum(page.overturned for page in others)


def effects_by_page(original: RunEvidence, corrections: Corrections) -> dict[str, list[str]]:
    """For each page, the ids of the effects that it now counts for."""
    found = defaultdict(list)
    for effect_id, reports in (original.evidence | corrections.evidence).items():
        for report in reports:
            found[page_of(report.document)].append(effect_id)
    return found
