"""Split a passage into segments for display, highlighting the drug, the effect and words of cause."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from labelgap.findings.report import Evidence, Excerpt
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.text.phrases import PhraseMatcher, Tokens, cue_matcher
from labelgap.review.evidence import RunEvidence
from labelgap_dictionaries.feature_tables import load_terms

Highlight = Literal["effect", "drug", "cue"]
_Marked = tuple[int, int, Highlight]

# The lines of the dictionaries' features/terms.txt whose phrases link an effect to a drug.
_CAUSAL = {
    "side-effect",
    "adverse-reaction",
    "cause",
    "induced",
    "linked",
    "made-me",
    "since-starting",
    "developed",
}


class Segment(BaseModel):
    text: str
    mark: Highlight | None = None


def segments(
    excerpt: Excerpt, drug: str, finder: DrugFinder, run: RunEvidence | None = None
) -> list[Segment]:
    """Without its `run`, only a piece of evidence has its effect marked."""
    text = excerpt.passage
    marks: list[Highlight | None] = [None] * len(text)
    named: list[_Marked] = [(name.start, name.end, "drug") for name in finder.find(text) if name.drug == drug]
    # Where two overlap, the later one shows.
    for start, end, mark in (*_cues(excerpt), *named, *_effects(excerpt, run)):
        marks[start:end] = [mark] * (end - start)
    runs = groupby(zip(text, marks, strict=False), key=lambda pair: pair[1])
    return [Segment(text="".join(letter for letter, _ in run), mark=mark) for mark, run in runs]


def _effects(excerpt: Excerpt, run: RunEvidence | None) -> list[_Marked]:
    """The spans to highlight as effects: a piece of evidence's own, or else all counted in the passage."""
    if isinstance(excerpt, Evidence):
        return [(excerpt.start, excerpt.end, "effect")]
    counted = run.spans_in(excerpt.document) if run else []
    spans = ((start - excerpt.offset, end - excerpt.offset) for start, end in counted)
    return [(start, end, "effect") for start, end in spans if start >= 0 and end <= excerpt.length]


def _cues(excerpt: Excerpt) -> Iterator[_Marked]:
    """The spans of words of cause, and of words on onset, stopping and restarting that added weight."""
    tokens = Tokens.of(excerpt.passage)
    found = _causal().find(tokens)
    if isinstance(excerpt, Evidence):
        kinds = {"stopped", "improved"} if excerpt.dechallenge else set()
        kinds |= {"restarted", "returned"} if excerpt.rechallenge else set()
        found += [cue for cue in _course().find(tokens) if cue.value in kinds]
        if excerpt.onset and (start := excerpt.passage.find(excerpt.onset)) >= 0:
            yield start, start + len(excerpt.onset), "cue"
    yield from ((cue.start, cue.end, "cue") for cue in found)


@cache
def _causal() -> PhraseMatcher[str]:
    return PhraseMatcher((phrase, marks[0]) for phrase, marks in load_terms() if marks[0] in _CAUSAL)


@cache
def _course() -> PhraseMatcher[str]:
    return cue_matcher("course.txt", {"stopped", "improved", "restarted", "returned"})
