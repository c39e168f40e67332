"""Tells what kind of study a paper is: from its publication types, or else from its headings and wording."""

import re
from collections.abc import Collection, Iterable

from labelgap.core.paper import StudyType

_Signs = dict[StudyType, re.Pattern[str]]


def _signs(**patterns: str) -> _Signs:
    return {StudyType[name]: re.compile(rf"\b(?:{pattern})\b") for name, pattern in patterns.items()}


_PEOPLE = r"(?:patients?|wom[ae]n|m[ae]n|child|children|boys?|girls?|infants?|adolescents?)"
_FEW = r"(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|\d)"
_OBSERVED = (
    r"observational|case-control|case-crossover|cross-sectional|population-based|retrospective(?:ly)?"
    r"|cohort (?:study|analysis)|disproportionality|pharmacovigilance (?:study|analysis|database)"
    r"|prospective cohort|post-?marketing surveillance|chart review|faers|vigibase"
)

# In each table the first match wins: "a case report and review of the literature" is a case report.
_TYPES = _signs(
    CASE_REPORT=r"case.reports?",
    META_ANALYSIS=r"meta-analysis",
    TRIAL=r"(?:clinical|controlled|equivalence) trial(?! protocol)",
    OBSERVATIONAL=r"observational",
    REVIEW=r"review|guideline|consensus",
)
_TITLE = _signs(
    CASE_REPORT=rf"case (?:report|series)|(?:report|series) of \w+ (?:new )?cases|{_FEW} case reports"
    rf"|{_FEW} (?:\w+ ){{0,2}}cases?(?! ?-| control)|in an? (?:[\w-]+ ){{0,3}}{_PEOPLE}(?!-| population)",
    META_ANALYSIS=r"meta-?analy[st]\w+|pooled analysis",
    REVIEW=r"(?<!chart )(?<!retrospective )review|overview",
    TRIAL=r"trial(?! emulation)|randomi[sz]ed|double-blind|placebo-controlled|open-label"
    r"|phase (?:i+|iv|[1-4])",
    OBSERVATIONAL=_OBSERVED,
)
# Few papers from before 2014 have the type "Observational Study"; they have these headings.
_HEADINGS = _signs(OBSERVATIONAL=r"(?:case-control|cohort|cross-sectional|retrospective) studies|registries")
_ABSTRACT = _signs(
    META_ANALYSIS=r"(?:this|our|(?:conducted|performed|did) an?) (?:[\w-]+ ){0,4}meta-?analysis"
    r"|meta-?analys[ie]s (?:was|were) (?:conducted|performed|done)",
    CASE_REPORT=r"(?:we|the authors?|this (?:article|paper|report)) (?:here(?:in)? )?"
    rf"(?:report|describe|present)s?,? (?:here |on )?(?:{_FEW}|the) "
    rf"(?:[\w-]+ ){{0,4}}(?:cases?(?!-)|{_PEOPLE})"
    r"|case (?:report|presentation|summary|description)s?:|this case report|case series"
    r"|an? \d+[- ](?:year|month|week|day)s?[- ]old",
    REVIEW=r"(?:this|our) (?:\w+ )?review|we review|(?:article|paper) reviews|(?:is|are) reviewed"
    r"|we searched (?:the )?(?:pubmed|medline|embase|cochrane)|data sources:",
    TRIAL=r"(?:were|we) (?:then )?(?:randomi[sz]ed|randomly (?:assigned|allocated))"
    r"|(?:this|an?|design:) (?:[\w-]+,? ){0,5}(?:randomi[sz]ed|double-blind|open-label)"
    r"(?![^.]{0,60}(?:trials|studies))",
    OBSERVATIONAL=_OBSERVED,
)


def study_type(text: str, types: Iterable[str] = (), headings: Collection[str] = ()) -> StudyType | None:
    """`text` has the title as its first line. `headings` are MeSH's, which only an indexed paper has."""
    title, _, abstract = text.lower().partition("\n")
    by_type, by_title = _first(_TYPES, "\n".join(types)), _first(_TITLE, title)
    # Until it is indexed, a paper has only the types that its publisher gave, where "review" covers much.
    if by_type and (headings or by_type is not StudyType.REVIEW):
        return by_type
    if by_type:
        return by_title if by_title in (StudyType.CASE_REPORT, StudyType.META_ANALYSIS) else by_type
    return by_title or _first(_ABSTRACT, abstract) or _first(_HEADINGS, "\n".join(headings))


def _first(signs: _Signs, text: str) -> StudyType | None:
    return next((kind for kind, sign in signs.items() if sign.search(text.lower())), None)
