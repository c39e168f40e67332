"""Who says that which drug did what."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import unescape
from itertools import islice

import numpy as np

from labelgap.core.document import Reporter
from labelgap.core.mention import DrugName, Mention, Reading, Role, Text
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger import tags
from labelgap.reading.tagger.course import Course
from labelgap.reading.tagger.edges import Edges
from labelgap.reading.tagger.links import drug_chances, name_scores, placements
from labelgap.reading.tagger.names import all_names, listed_names
from labelgap.reading.tagger.tags import Network, Scores
from labelgap.reading.tagger.windows import Cutter, Span, WindowedText
from labelgap.reading.text.language import english_only
from labelgap.reading.text.negation import negation_cue
from labelgap.reading.text.sentences import sentences

# A long page is read in parts of this many characters, each with the end of the one before as context.
PART, OVERLAP = 8000, 600
PARTS_IN_A_ROW = 32

_ENTITY = re.compile(r"&#?\w{2,8};")
_FIRST_HAND = (Reporter.PATIENT, Reporter.CAREGIVER)


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The least probability for each claim, chosen on model-labelled reviews that training never saw."""

    effect: float = 0.6
    adverse: float = 0.75
    name: float = 0.7
    link: float = 0.55
    # For the likeliest drug, when none reaches `link` and the text has no drug of its own.
    only_link: float = 0.2


@dataclass(frozen=True, slots=True)
class _Part:
    """Part of a text, ready for the network. Its context starts at `offset` of the whole text."""

    text: Text
    sentences: list[Span]
    listed: list[DrugName]
    layout: WindowedText
    offset: int
    body_start: int


@dataclass(frozen=True, slots=True)
class _Found:
    """What was found in part of a text. `voices` has the summed scores of each reporter."""

    names: list[DrugName]
    mentions: list[Mention]
    voices: Scores


class TaggerReader:
    """Each window is scored alone, so a reading depends on nothing but its own text."""

    def __init__(self, cutter: Cutter, network: Network, finder: DrugFinder, thresholds: Thresholds) -> None:
        self._cutter, self._network, self._finder, self._least = cutter, network, finder, thresholds
        self._edges = Edges()

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        found: list[list[_Found]] = [[] for _ in texts]
        parts = ((found[number], part) for number, text in enumerate(texts) for part in self._parts(text))
        # Each step is taken for several parts in a row, since the network empties the processor's caches.
        while some := list(islice(parts, PARTS_IN_A_ROW)):
            scored = [tags.piece_scores(self._network, part.layout) for _, part in some]
            for (of_its_text, part), pieces in zip(some, scored, strict=True):
                of_its_text.append(_placed(self._find(part, pieces), part))
        return [self._with_unread_names(text, _reading(own)) for text, own in zip(texts, found, strict=True)]

    def _with_unread_names(self, text: Text, reading: Reading) -> Reading:
        """Which drug a text is about depends on all its names, so the listed ones count out of focus too."""
        if not text.focus:
            return reading
        unread = (name for name in self._finder.find(text.text) if not text.in_focus(name.start))
        return replace(reading, drugs=tuple(sorted([*reading.drugs, *unread], key=lambda name: name.start)))

    def _parts(self, whole: Text) -> Iterator[_Part]:
        english = english_only(_decoded(_focused(whole)))
        for context, body in _stretches(sentences(english)):
            offset = (context or body)[0][0]
            text = Text(english[offset : body[-1][1]], whole.drug, whole.condition)
            spans = [(start - offset, end - offset) for start, end in context + body]
            listed = listed_names(text, self._finder)
            own = [(name.start, name.end) for name in listed if name.drug == text.drug]
            if layout := self._cutter.lay_out(text, spans, own):
                yield _Part(text, spans, listed, layout, offset, body[0][0])

    def _find(self, part: _Part, pieces: Scores) -> _Found:
        text, layout = part.text.text, part.layout
        words = tags.word_scores(pieces[:, tags.WITHOUT_LINKS], layout)
        tagged = tags.spans(words[:, tags.NAME], layout.sentence, self._least.name)
        names = all_names(text, part.listed, tagged, layout, self._finder)
        mentions = list(self._mentions(part, pieces, words, names))
        course = Course(text, part.sentences, names, mentions)
        return _Found(names, list(map(course.detailed, mentions)), words[:, tags.REPORTER].sum(axis=0))

    def _mentions(
        self, part: _Part, pieces: Scores, words: Scores, names: list[DrugName]
    ) -> Iterator[Mention]:
        text, layout = part.text.text, part.layout
        tagged = tags.spans(words[:, tags.EFFECT], layout.sentence, self._least.effect)
        if not tagged:
            return
        spans = self._edges.mended(text, map(layout.characters, tagged))
        effects = [layout.words(*span) for span in spans]
        scores = tags.span_scores(words, effects)
        roles = tags.probabilities(scores[:, tags.ROLE]).tolist()
        drugs = self._drugs(part, pieces, effects, names)
        for span, row, chances, owners in zip(spans, scores.tolist(), roles, drugs, strict=True):
            yield from (self._mention(text, span, row, chances, drug) for drug in owners)

    def _mention(
        self, text: str, span: Span, scores: list[float], chances: list[float], drug: str | None
    ) -> Mention:
        by_role = dict(zip(tags.ROLES, chances, strict=True))
        others = (role for role in by_role if role is not Role.ADVERSE)
        role = (
            Role.ADVERSE
            if by_role[Role.ADVERSE] >= self._least.adverse
            else max(others, key=by_role.__getitem__)
        )
        return Mention(
            *span,
            role,
            drug,
            reporter=Reporter.HEARSAY if scores[tags.HEARSAY] > 0 else Reporter.PATIENT,
            confidence=round(by_role[role], 3),
            withdrawal=role is Role.ADVERSE and scores[tags.WITHDRAWAL] > 0,
            cue=negation_cue(text, *span) if role is Role.NEGATED else None,
        )

    def _drugs(
        self, part: _Part, pieces: Scores, effects: list[Span], names: list[DrugName]
    ) -> list[list[str | None]]:
        """The drugs of each effect."""
        own, layout = part.text.drug, part.layout
        if all(name.drug == own for name in names):
            return [[own]] * len(effects)
        words = tags.word_scores(pieces, layout)
        scores = tags.span_scores(words, effects)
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


def _focused(text: Text) -> str:
    """Whatever is out of focus becomes a blank line of the same length, so that offsets hold."""
    kept, done = [], 0
    for start, end in text.focus:
        kept += ["\n".rjust(start - done) if start > done else "", text.text[start:end]]
        done = end
    return "".join(kept) if text.focus else text.text


def _decoded(text: str) -> str:
    """Text that was copied from a page's source may hold "&nbsp;". Spaces fill the gap, so offsets hold."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]).ljust(len(entity[0])), text)


def _stretches(spans: list[Span]) -> Iterator[tuple[list[Span], list[Span]]]:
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


def _placed(found: _Found, part: _Part) -> _Found:
    """The findings of a part's body, placed in the whole text."""
    offset, body_start = part.offset, part.body_start
    if not offset:
        return found
    names = [replace(name, start=name.start + offset, end=name.end + offset) for name in found.names]
    mentions = [
        replace(
            m,
            start=m.start + offset,
            end=m.end + offset,
            cue=m.cue and (m.cue[0] + offset, m.cue[1] + offset),
        )
        for m in found.mentions
    ]
    return _Found(
        [n for n in names if n.start >= body_start],
        [m for m in mentions if m.start >= body_start],
        found.voices,
    )


def _reading(parts: list[_Found]) -> Reading:
    if not parts:
        return Reading(Reporter.HEARSAY, (), ())
    reporter = tags.REPORTERS[int(np.add.reduce([part.voices for part in parts]).argmax())]
    mentions = (_said_by(reporter, mention) for part in parts for mention in part.mentions)
    return Reading(reporter, tuple(name for part in parts for name in part.names), tuple(mentions))


def _said_by(reporter: Reporter, mention: Mention) -> Mention:
    """A mention has the text's reporter, unless a first-hand writer only passes it on."""
    passed_on = mention.reporter is Reporter.HEARSAY and reporter in _FIRST_HAND
    return mention if passed_on or mention.reporter is reporter else replace(mention, reporter=reporter)
