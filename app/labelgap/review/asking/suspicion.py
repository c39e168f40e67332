"""Weigh what points to one drug as the cause of an effect, and say it in words. Change the order here.

The weights are a judgement, fitted to no data. They know nothing of the patient.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from labelgap.core.label import Incidence, Status
from labelgap.findings import ranking
from labelgap.findings.report import Strength
from labelgap.review.asking.answer import DrugAnswer, LabelMention, Place
from labelgap.review.wording import counted

# Only the weightiest place counts. A narrower effect counts for this share of it.
PLACES = {
    Place.BOXED_WARNING: 4.0,
    Place.WARNINGS: 3.0,
    Place.ADVERSE_REACTIONS: 2.0,
    Place.POSTMARKETING: 1.5,
    Place.ELSEWHERE: 1.0,
}
NARROWER_SHARE = 0.75
RELATED = 0.5
NO_MORE_THAN_PLACEBO = -1.0
# The most that each kind of evidence can add.
OVER_PLACEBO, WITHOUT_PLACEBO, FAERS, PAPERS, PATIENTS = 3.0, 1.5, 2.0, 2.0, 3.0
# Added to the documents that report anything, so that two reports among five are not taken for 40%.
PRIOR_DOCUMENTS = 50

PARTLY_FAILED = "part of the search failed, so there may be more"
_PLACE_WORDS = {
    Place.BOXED_WARNING: "boxed warning",
    Place.WARNINGS: "in the warnings",
    Place.ADVERSE_REACTIONS: "among the adverse reactions",
    Place.POSTMARKETING: "postmarketing reports",
    Place.ELSEWHERE: "on the label, outside the main safety sections",
}
_PAPERS = {
    Strength.TRIAL: ("trial or meta-analysis", "trials or meta-analyses"),
    Strength.OBSERVATIONAL: ("observational study", "observational studies"),
    Strength.CASE_REPORT: ("case report", "case reports"),
    Strength.OTHER_PAPER: ("other paper", "other papers"),
}


class _Ground(NamedTuple):
    points: float
    words: str


def weighed(answer: DrugAnswer) -> DrugAnswer:
    """The answer with its `score`, `grounds` and `why`."""
    grounds = [*_label(answer), *_incidence(answer), *_faers(answer), *_reports(answer)]
    if answer.incomplete:
        grounds.append(_Ground(0, PARTLY_FAILED))
    words = [ground.words for ground in grounds]
    why = "; ".join(words)
    score = round(math.fsum(ground.points for ground in grounds), 1)
    return answer.model_copy(update={"score": score, "grounds": words, "why": f"{why[0].upper()}{why[1:]}."})


def by_suspicion(answer: DrugAnswer) -> tuple[float, bool, int, str]:
    """In a tie, a drug without a label comes before one whose label was read and lacks the effect."""
    return -answer.score, answer.status is not Status.NO_LABEL, -answer.reports, answer.drug.lower()


def _label(answer: DrugAnswer) -> Iterator[_Ground]:
    if answer.status is Status.NO_LABEL:
        yield _Ground(0, "no whole label is at hand, so it may be listed")
    elif answer.status is Status.UNLISTED:
        yield _Ground(0, "not on the label")
    elif answer.label_mentions:
        best = max(answer.label_mentions, key=_worth)
        for mention in answer.label_mentions:
            named = f" (as “{mention.words}”)" if mention.narrower else ""
            yield _Ground(_worth(mention) * (mention is best), _PLACE_WORDS[mention.place] + named)
    elif answer.status is Status.LISTED:
        yield _Ground(PLACES[Place.POSTMARKETING], "listed on the label")
    elif answer.treats:
        yield _Ground(0, "the label names it as what the drug treats")
    else:
        yield _Ground(
            RELATED * bool(answer.label_match or answer.overruled), "the label names only something related"
        )


def _worth(mention: LabelMention) -> float:
    return PLACES[mention.place] * (NARROWER_SHARE if mention.narrower else 1)


def _incidence(answer: DrugAnswer) -> Iterator[_Ground]:
    rates = [m.quote.incidence for m in answer.label_mentions if m.quote.incidence and not m.narrower]
    if rate := max(rates, key=_has_placebo, default=None):
        if not _has_placebo(rate):
            yield _Ground(min(WITHOUT_PLACEBO, math.log2(1 + rate.drug_percent) / 2), rate.text)
        elif (excess := rate.drug_percent - (rate.comparator_percent or 0)) > 0:
            yield _Ground(min(OVER_PLACEBO, math.log2(1 + excess)), rate.text.replace("; ", " against "))
        else:
            yield _Ground(
                NO_MORE_THAN_PLACEBO, f"no commoner than on placebo ({rate.text.replace(';', ',')})"
            )


def _has_placebo(rate: Incidence) -> bool:
    return rate.comparator == "placebo" and rate.comparator_percent is not None


def _faers(answer: DrugAnswer) -> Iterator[_Ground]:
    own = answer.faers_evidence
    counts = {"": own} if own else {}
    counts |= {f" for {name}": evidence for name, evidence in answer.faers_others.items()}
    about, best = max(counts.items(), key=lambda pair: ranking.faers_strength(pair[1]), default=("", None))
    if best and best.disproportion and (strength := ranking.faers_strength(best)):
        figures = f"{counted(best.reports, 'report')}, ROR {best.disproportion.ror.value:.1f}"
        yield _Ground(
            min(FAERS, strength) * (NARROWER_SHARE if about else 1), f"a FAERS signal{about} ({figures})"
        )
    elif own and own.reports:
        outcome = "no signal" if own.disproportion else "no ratio to judge them by"
        yield _Ground(0, f"{counted(own.reports, 'FAERS report')}, with {outcome}")


def _reports(answer: DrugAnswer) -> Iterator[_Ground]:
    kinds = answer.counts.by_strength
    if papers := {kind: count for kind, count in kinds.items() if kind in _PAPERS}:
        words = ", ".join(f"{count:,} {_PAPERS[kind][count > 1]}" for kind, count in papers.items())
        yield _Ground(min(PAPERS, 0.75 * math.log2(1 + sum(papers.values()))), words)
    read = counted(answer.documents, "document")
    if others := answer.reports - sum(papers.values()):
        # Many documents only name a drug in passing, and must not water its share down.
        percent = 100 * (others - 1) / (answer.reporting + PRIOR_DOCUMENTS)
        words = f"{counted(others, 'patient or web report')} in {read}"
        if doubtful := sum(each.doubtful and each.strength not in _PAPERS for each in answer.evidence):
            words += f" ({doubtful:,} doubtful)"
        yield _Ground(min(PATIENTS, 0.75 * math.log2(1 + percent)), words)
    elif not papers:
        yield _Ground(
            0,
            f"no report in {read} naming the drug"
            if answer.documents
            else "no document at hand names the drug",
        )
