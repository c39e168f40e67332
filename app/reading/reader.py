"""Who says that which drug did what."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.core.document import Reporter
from app.core.mention import DrugName, Mention, Reading, Role, Text
from app.reading import tags
from app.reading.course import Course
from app.reading.drug_names import DrugFinder
from app.reading.edges import Edges
from app.reading.links import drug_chances, name_scores, placements
from app.reading.naming import all_names, listed_names
from app.reading.negation import negation_cue
from app.reading.sentences import sentences
from app.reading.tags import Network, Scores
from app.reading.windows import Cutter, Layout, Span

# A long page is read in parts of this many characters, each with the end of the one before as context.
PART, OVERLAP = 8000, 600

# In a form, the tagger lets one line's "no" spill into the next line's "yes".
_TICKED = re.compile(r" ?[:?-] ?yes\b", re.IGNORECASE)
_FIRST_HAND = (Reporter.PATIENT, Reporter.CAREGIVER)


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The least probability for each claim, chosen on model-labelled reviews that training never saw."""

    effect: float = 0.65
    adverse: float = 0.8
    name: float = 0.8
    link: float = 0.55
    # For the likeliest drug, when none reaches `link` and the text has no drug of its own.
    only_link: float = 0.2


@dataclass(frozen=True, slots=True)
class _Part:
    """What was found in part of a text. `voices` has the summed scores of each reporter."""

    names: list[DrugName]
    mentions: list[Mention]
    voices: Scores


class Reader:
    """Each window is scored alone, so a reading depends on nothing but its own text."""

    def __init__(self, cutter: Cutter, network: Network, finder: DrugFinder, thresholds: Thresholds) -> None:
        self._cutter, self._network, self._finder, self._least = cutter, network, finder, thresholds
        self._edges = Edges()

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        return [self._read(text) for text in texts]

    def _read(self, text: Text) -> Reading:
        parts = [part for spans in _parts(sentences(text.text)) if (part := self._read_part(text, *spans))]
        if not parts:
            return Reading(Reporter.HEARSAY, (), ())
        reporter = _reporter(np.sum([part.voices for part in parts], axis=0))
        mentions = (_said_by(reporter, mention) for part in parts for mention in part.mentions)
        return Reading(reporter, tuple(name for part in parts for name in part.names), tuple(mentions))

    def _read_part(self, whole: Text, context: list[Span], body: list[Span]) -> _Part | None:
        offset = (context or body)[0][0]
        text = replace(whole, text=whole.text[offset : body[-1][1]])
        found = self._tag(text, [(start - offset, end - offset) for start, end in context + body])
        return found and _moved(found, offset, body[0][0])

    def _tag(self, text: Text, spans: list[Span]) -> _Part | None:
        listed = listed_names(text, self._finder)
        layout = self._cutter.lay_out(
            text, spans, [(name.start, name.end) for name in listed if name.drug == text.drug]
        )
        if layout is None:
            return None
        words = tags.word_scores(self._network, layout)
        tagged = tags.spans(words[:, tags.NAME], layout.sentence, self._least.name)
        names = all_names(text.text, listed, map(layout.characters, tagged), self._finder)
        mentions = list(self._mentions(text, layout, words, names))
        course = Course(text.text, spans, names, mentions)
        return _Part(
            names, [course.detailed(mention) for mention in mentions], words[:, tags.REPORTER].sum(axis=0)
        )

    def _mentions(
        self, text: Text, layout: Layout, words: Scores, names: list[DrugName]
    ) -> Iterator[Mention]:
        tagged = tags.spans(words[:, tags.EFFECT], layout.sentence, self._least.effect)
        if not tagged:
            return
        spans = self._edges.mended(text.text, map(layout.characters, tagged))
        effects = [layout.words(*span) for span in spans]
        scores = tags.span_scores(words, effects)
        roles = tags.probabilities(scores[:, tags.ROLE]).tolist()
        drugs = self._drugs(text.drug, layout, words, effects, scores, names)
        for span, row, chances, owners in zip(spans, scores, roles, drugs, strict=True):
            mention = self._mention(text.text, span, row, chances)
            yield from (replace(mention, drug=drug) for drug in owners)

    def _mention(self, text: str, span: Span, scores: Scores, chances: list[float]) -> Mention:
        by_role = dict(zip(tags.ROLES, chances, strict=True))
        if _TICKED.match(text, span[1]):
            by_role[Role.ADVERSE] += by_role.pop(Role.NEGATED)
        others = (role for role in by_role if role is not Role.ADVERSE)
        role = (
            Role.ADVERSE
            if by_role[Role.ADVERSE] >= self._least.adverse
            else max(others, key=by_role.__getitem__)
        )
        return Mention(
            *span,
            role,
            drug=None,
            reporter=Reporter.HEARSAY if scores[tags.HEARSAY] > 0 else Reporter.PATIENT,
            confidence=round(by_role[role], 3),
            withdrawal=role is Role.ADVERSE and bool(scores[tags.WITHDRAWAL] > 0),
            cue=negation_cue(text, *span) if role is Role.NEGATED else None,
        )

    def _drugs(
        self,
        own: str | None,
        layout: Layout,
        words: Scores,
        effects: list[Span],
        scores: Scores,
        names: list[DrugName],
    ) -> list[list[str | None]]:
        """The drugs of each effect."""
        if all(name.drug == own for name in names):
            return [[own]] * len(effects)
        places = [layout.words(name.start, name.end) for name in names]
        by_name = name_scores(
            scores, tags.span_scores(words, places), placements(effects, places, layout.sentence)
        )
        chances = drug_chances(scores, by_name, [name.drug for name in names], own)
        return [
            self._chosen(dict(zip(chances, row, strict=True)), own)
            for row in np.array([*chances.values()]).T.tolist()
        ]

    def _chosen(self, chances: dict[str, float], own: str | None) -> list[str | None]:
        best = max(chances, key=chances.__getitem__)
        sure: list[str | None] = [drug for drug, chance in chances.items() if chance >= self._least.link]
        return sure or [best if chances[best] >= self._least.only_link else own]


def _parts(spans: list[Span]) -> Iterator[tuple[list[Span], list[Span]]]:
    """The sentences of each part's context and body."""
    context: list[Span] = []
    body: list[Span] = []
    for span in spans:
        if body and span[1] - body[0][0] > PART:
            yield context, body
            context, body = [earlier for earlier in body if span[0] - earlier[0] <= OVERLAP], []
        body.append(span)
    if body:
        yield context, body


def _moved(part: _Part, offset: int, body_start: int) -> _Part:
    """The findings of a part's body, placed in the whole text."""
    if not offset:
        return part
    names = [replace(name, start=name.start + offset, end=name.end + offset) for name in part.names]
    mentions = [
        replace(
            m,
            start=m.start + offset,
            end=m.end + offset,
            cue=m.cue and (m.cue[0] + offset, m.cue[1] + offset),
        )
        for m in part.mentions
    ]
    return _Part(
        [n for n in names if n.start >= body_start],
        [m for m in mentions if m.start >= body_start],
        part.voices,
    )


def _reporter(voices: Scores) -> Reporter:
    return tags.REPORTERS[int(voices.argmax())]


def _said_by(reporter: Reporter, mention: Mention) -> Mention:
    """A mention has the text's reporter, unless a first-hand writer only passes it on."""
    passed_on = mention.reporter is Reporter.HEARSAY and reporter in _FIRST_HAND
    return mention if passed_on or mention.reporter is reporter else replace(mention, reporter=reporter)
