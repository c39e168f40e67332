"""Tell from cue words, such as "no cases of" or "patients with", what a sentence names an effect as."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from labelgap.labels.statements.effects import EffectSpan
from labelgap.labels.statements.named_as import NamedAs
from labelgap.reading.text.phrases import Phrase, PhraseMatcher, Tokens, cue_matcher
from labelgap_dictionaries.tables import rows, shipped, values, values_by_kind

# How many other words in a row may stand between a cue and an effect of its list.
_MOST_STRAY_WORDS = 4
# A cue this early in its sentence, after a word such as "in", is part of an opening phrase.
_OPENING_WORDS = 6
_PLACING = frozenset({"of", "in", "around", "at", "when"})
_PAUSES = frozenset({",", "(", ")", "/", "and", "or", "nor"})


class Cue(NamedTuple):
    # None for a phrase that only looks like a cue.
    named_as: NamedAs | None
    # Which words it applies to. label-context.txt lists the choices.
    reach: str


class LabelCues:
    """Matchers for the phrases in label-context.txt and label-terms.txt, which explain each kind."""

    def __init__(self) -> None:
        self._entries = [
            (phrase, Cue(None if named_as == "none" else NamedAs(named_as), reach))
            for named_as, reach, phrases in rows(shipped("cues", "label-context.txt"), 3)
            for phrase in values(phrases)
        ]
        self.forward = self._matcher("list", "rest", "examples", "self")
        self.back = self._matcher("back", "self")
        self.topic = self._matcher("topic", "self")
        self.heading = self._matcher("heading", "self")
        self.question = self._matcher("question")
        self.ambiguous = cue_matcher("label-terms.txt", {"item", "outcome", "sited"})
        self.indications = cue_matcher("label-terms.txt", {"treats", "whom", "aside"})
        self.list_ends = cue_matcher("label-terms.txt", {"verb", "stop"})
        self.blame = cue_matcher("label-terms.txt", {"harm", "report", "other"})
        self.illnesses = frozenset(values_by_kind(shipped("cues", "label-terms.txt"))["illness"])
        self.salts = frozenset(values_by_kind(shipped("drugs", "salts.txt"))["salt"])
        self.examples = cue_matcher("label-terms.txt", {"examples"})

    def _matcher(self, *reaches: str) -> PhraseMatcher[Cue]:
        return PhraseMatcher((entry for entry in self._entries if entry[1].reach in reaches), as_written=True)


label_cues = cache(LabelCues)


def find_topics(matcher: PhraseMatcher[Cue], tokens: Tokens) -> Iterator[tuple[int, NamedAs]]:
    """Where each of a matcher's cues starts in a text, and what it says that the text is about."""
    for cue in matcher.find(tokens):
        if (topic := cue.value.named_as) and topic is not NamedAs.IGNORED:
            yield cue.start, topic


class SentenceContext:
    """The cues of one sentence, and which of its effects each applies to."""

    def __init__(self, text: str, effects: Sequence[EffectSpan], *, lists_reactions: bool = False) -> None:
        """In a sentence that `lists_reactions`, a cue inside one item does not reach the next."""
        self._text = text
        self._lists_reactions = lists_reactions
        self.tokens = Tokens.of(text)
        self._effects = effects
        self._forward = label_cues().forward.find(self.tokens)
        self._back = label_cues().back.find(self.tokens)

    def named_as(self, start: int, end: int) -> NamedAs | None:
        """What the cues say of the effect at these characters. None when no cue applies to it."""
        ignored = (cue for cue in self._forward if cue.value.named_as is NamedAs.IGNORED)
        if any(cue.start < start < cue.end or (cue.start == start and end <= cue.end) for cue in ignored):
            return NamedAs.IGNORED
        before = [cue for cue in self._forward if cue.end <= start and cue.value.reach != "self"]
        by_earlier_cue = next((c.value.named_as for c in reversed(before) if self._reaches(c, start)), None)
        return self._by_later_cue(end) or by_earlier_cue

    @cached_property
    def is_prose(self) -> bool:
        """Whether it has a verb, as a heading or a bare list has not."""
        return any(
            label_cues().list_ends.get(word) == "verb" or word == "should" for word in self._other_words(0)
        )

    def is_blamed(self, start: int) -> bool:
        """Whether the effect follows words such as "cases of", or is the subject of "has been reported"."""
        cues = label_cues().blame.find(self.tokens)
        last = next((cue for cue in reversed(cues) if cue.end <= start), None)
        if last is None:
            return any(cue.value == "report" for cue in cues)
        return (
            last.value != "other"
            and _longest_run(list(self._other_words(last.end, start))) <= _MOST_STRAY_WORDS
        )

    def is_placed(self, end: int) -> bool:
        """Whether a site follows the effect or its list: "swelling or redness around the eye"."""
        return next((word for word in self._other_words(end) if word not in _PAUSES), "") in _PLACING

    def _reaches(self, cue: Phrase[Cue], start: int) -> bool:
        if cue.value.reach == "examples":
            opener = next((p for p in label_cues().examples.find(self.tokens) if p.start >= cue.end), None)
            between = self._text[cue.end : start].lstrip()
            closed = between.startswith("(") and between.count(")") >= between.count("(")
            return opener is not None and opener.start <= start and not closed
        return cue.value.reach == "rest" or self._in_list(cue, start)

    def _in_list(self, cue: Phrase[Cue], start: int) -> bool:
        """Whether the list that a cue opens goes on as far as `start`."""
        between = list(self._other_words(cue.end, start))
        if {";", ":"} & {*between} or between.count(")") > between.count("("):
            return False
        if self._lists_reactions and "," in between and sum(e.end <= cue.start for e in self._effects) >= 2:
            return False
        if _longest_run(between) > _MOST_STRAY_WORDS or _list_end(between):
            return False
        # "In patients with schizophrenia, nausea was reported": that comma ends the list.
        is_opening = 0 < cue.first <= _OPENING_WORDS and cue.value.named_as is not NamedAs.DENIED
        return not (is_opening and "," in between and _list_end(self._other_words(start)) == "verb")

    def _by_later_cue(self, end: int) -> NamedAs | None:
        """What a cue after the effect says of it: "hepatitis was not observed", "migraine trials"."""
        cue = next((cue for cue in self._back if cue.start >= end), None)
        if cue is None or cue.value.reach != "back":
            return None
        between = list(self._other_words(end, cue.start))
        if cue.value.named_as is not NamedAs.DENIED:
            return cue.value.named_as if self._describes(cue, end, between) else None
        ended = ";" in between or any(label_cues().list_ends.get(word) == "stop" for word in between)
        # "Rash occurred and was not seen again": the first verb is the effect's own.
        return None if ended or _list_end(between[:-1]) or _longest_run(between) > 2 else NamedAs.DENIED

    def _describes(self, cue: Phrase[Cue], end: int, between: list[str]) -> bool:
        """Whether the effect only describes the cue word: "migraine trials", "gout and asthma studies"."""
        before = self.tokens.spans[cue.first - 1][1]
        paired = between in (["and"], ["or"]) and any(effect.end == before for effect in self._effects)
        return before == end or between == ["clinical"] or paired

    def _other_words(self, start: int, end: int | None = None) -> Iterator[str]:
        return (word for at, word in self._all_other_words if start <= at and (end is None or at < end))

    @cached_property
    def _all_other_words(self) -> list[tuple[int, str]]:
        """The words that belong to no effect or set phrase, each after the character at which it starts."""
        spans = [c[:2] for c in self._forward if c.value.reach == "self"] + [e[:2] for e in self._effects]
        taken = {at for start, end in spans for at in range(start, end)}
        words = zip(self.tokens.spans, self.tokens.written, strict=True)
        return [(start, word.lower()) for (start, _), word in words if start not in taken]


def _list_end(words: Iterable[str]) -> str | None:
    """The kind, "verb" or "stop", of the first of these words that ends a list."""
    return next(filter(None, map(label_cues().list_ends.get, words)), None)


def _longest_run(words: Sequence[str]) -> int:
    """The most words in a row without a comma, bracket or conjunction."""
    longest = run = 0
    for word in words:
        run = 0 if word in _PAUSES else run + (not word.isdigit())
        longest = max(longest, run)
    return longest
