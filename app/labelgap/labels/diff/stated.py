"""Where one label names each effect, and whether it states it there as a harm or only in passing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from labelgap.core.label import SectionKind
from labelgap.core.mention import Effect
from labelgap.labels.formats.headings import HIGHLIGHTS
from labelgap.labels.statements.effects import EffectSpan
from labelgap.labels.statements.named_as import NamedAs
from labelgap.labels.statements.reader import LabelStatements, Statement
from labelgap.labels.statements.sentences import LabelSentence
from labelgap.labels.statements.words import Chunk, WordSet, label_grammar
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import PhraseMatcher, Tokens, cue_matcher

# What the drug may do to someone: on treatment, at one site, on stopping it, or to an exposed infant.
HARMS = frozenset({NamedAs.REACTION, NamedAs.LOCAL, NamedAs.WITHDRAWAL, NamedAs.NEWBORN})
# Any other section has the strength 0.
_STRENGTH = {
    SectionKind.BOXED_WARNING: 3,
    SectionKind.WARNINGS: 2,
    SectionKind.DRUG_FACTS: 2,
    SectionKind.ADVERSE_REACTIONS: 1,
}
# "…disorder experienced seizures", and the first word of "erythematous or follicular rash".
_FRAGMENT = re.compile(r".+ (?:experienced|developed|reported|had|were|was) .+|\w+ous")
_OWN_WORDS = "words:"
_LONGEST_ITEM_WORDS = 5
_LONGEST_HEADING_WORDS = 8
_SHORTEST_WORD = 5
# What opens a list of reactions, however short: "Hepatobiliary Disorders: jaundice".
_BODY_SYSTEM = re.compile(r"[^:.\d]{3,70}(?::| ?[–—-] )")
# Only words, and none that lost the space before a capital.
_PLAIN_ITEM = re.compile(r"(?!.*[a-z][A-Z])[^\W\d_]+(?:[ '’-]+[^\W\d_]+)*")


@dataclass(frozen=True, slots=True)
class Mention:
    """One place where a label names an effect."""

    effect: Effect
    sentence: LabelSentence
    span: EffectSpan
    statement: Statement

    def in_own_words(self) -> "Mention":
        """The same, with the effect named as the label writes it."""
        words = self.statement.words
        name = words[0].lower() + words[1:] if words[1:].islower() else words
        return replace(self, effect=replace(self.effect, name=name))

    @property
    def is_of_infants(self) -> bool:
        return self.sentence.topic is NamedAs.NEWBORN

    @property
    def is_harm(self) -> bool:
        return self.statement.named_as in HARMS

    @property
    def is_reaction(self) -> bool:
        return self.statement.named_as is NamedAs.REACTION

    @property
    def strength(self) -> int:
        return _STRENGTH.get(self.sentence.section, 0)

    @property
    def is_prominent(self) -> bool:
        """Whether it is an item in a list of reactions, or in the heading of a warning."""
        text = self.sentence.text
        if self.sentence.section is SectionKind.ADVERSE_REACTIONS:
            return (
                self.statement.is_list_item
                or self.is_in_table_or_list
                or text.strip("•*. ") == self.statement.words
            )
        is_line = len(text.split()) <= _LONGEST_HEADING_WORDS and text[0].isupper() and text[-1].isalnum()
        is_run_in = self.sentence.is_heading(self.span.start, self.span.end)
        return self.strength > 0 and (self.sentence.is_title or is_line or is_run_in)

    @property
    def is_stated(self) -> bool:
        """Whether the label says here that the drug does this. A leaflet only retells the other sections."""
        if not self.is_harm or self.sentence.section is SectionKind.PATIENT_TEXT or self._is_fragment:
            return False
        if self.is_prominent or self.sentence.section is SectionKind.DRUG_FACTS:
            return True
        cues = {
            cue.value
            for cue in _cues("reports", "aside", "doubt", "neither").find(self.sentence.context.tokens)
        }
        if self.sentence.section is not SectionKind.ADVERSE_REACTIONS and self.is_in_brackets:
            return False
        if self.strength == 0:
            return cues - {"neither"} == {"reports"}
        is_reaction = self.sentence.section is SectionKind.ADVERSE_REACTIONS and self.sentence.stands_alone(
            self.span
        )
        return "aside" not in cues and ("reports" in cues or self.statement.is_list_item or is_reaction)

    @property
    def is_in_table_or_list(self) -> bool:
        """Whether it has figures beside it, or stands under a body system. A table's header has neither."""
        text = self.sentence.text
        return _is_row(text) or _BODY_SYSTEM.match(text, 0, self.span.start) is not None

    @property
    def _is_fragment(self) -> bool:
        """True for words on both sides of a verb, and for an adjective of a later noun."""
        return _FRAGMENT.fullmatch(self.statement.words) is not None

    @property
    def is_in_brackets(self) -> bool:
        """There, running text gives examples of risk factors, a trial's criteria and the like."""
        before = self.sentence.text[: self.span.start]
        return before.count("(") + before.count("[") > before.count(")") + before.count("]")

    @property
    def weight(self) -> tuple[bool, bool, bool, int, bool, bool]:
        """Higher is the better place to quote."""
        in_full = HIGHLIGHTS not in self.sentence.section_title
        return (
            self.is_stated,
            self.is_reaction,
            self.is_harm,
            self.strength,
            in_full,
            not self.sentence.is_title,
        )


class LabelMentions:
    """One label's mentions by effect id, and the reactions that it lists in words of its own."""

    def __init__(self, statements: LabelStatements, vocabulary: Vocabulary) -> None:
        self.statements = statements
        self.by_effect: dict[str, list[Mention]] = defaultdict(list)
        for id_, places in statements.occurrences.items():
            found = (_mention(vocabulary.effect(id_), *place, statements) for place in places)
            self.by_effect[id_] = [each for each in found if each.statement.named_as is not NamedAs.IGNORED]
        self.own_words = list(_items_in_own_words(statements))
        text = " ".join(f"{section.title} {section.text}" for section in statements.label.sections)
        self.words: WordSet = label_grammar().word_set(" ".join(set(text.split())))

    def harms(self, effect_id: str) -> list[Mention]:
        return [mention for mention in self.by_effect.get(effect_id, ()) if mention.is_harm]


def _mention(effect: Effect, sentence: LabelSentence, span: EffectSpan, label: LabelStatements) -> Mention:
    """An effect that is unknown, or only guessed from its words, keeps those words as its name."""
    mention = Mention(effect, sentence, span, label.at(sentence, span))
    return mention.in_own_words() if not effect.known or span in sentence.guessed else mention


def _items_in_own_words(statements: LabelStatements) -> Iterator[Mention]:
    """The items of lists of reactions that the dictionary knows only in part, or not at all."""
    for sentence in statements.sentences:
        is_list = sentence.section is SectionKind.ADVERSE_REACTIONS and not sentence.is_title
        if is_list and (sentence.is_list or _BODY_SYSTEM.match(sentence.text)):
            for start, end in (chunk.span for chunk in _items(sentence) if _is_own_item(sentence, chunk)):
                span = EffectSpan(start, end, _OWN_WORDS + sentence.text[start:end].lower())
                yield _mention(Effect(span.id, ""), sentence, span, statements)


def _items(sentence: LabelSentence) -> Iterator[Chunk]:
    """The chunks that stand beside an effect in a list, or that make up a row or a body system's list."""
    text, chunks = sentence.text, sentence.chunks
    ends = {effect.end for effect in sentence.effects if sentence.stands_alone(effect)}
    for at, chunk in enumerate(chunks):
        beside = (*chunks[max(0, at - 1) : at], *chunks[at + 1 : at + 2])
        is_only = len(chunks) <= 2 and _BODY_SYSTEM.match(text) is not None
        if is_only or (at == 0 and _is_row(text)) or any(other.span[1] in ends for other in beside):
            yield chunk


def _is_row(text: str) -> bool:
    return "\t" in text and any(map(str.isdigit, text))


def _is_own_item(sentence: LabelSentence, chunk: Chunk) -> bool:
    start, end = chunk.span
    text, known = sentence.text[start:end], (*sentence.effects, *sentence.guessed)
    rest = [word for word in chunk.core if not any(e.start <= word.start < e.end for e in known)]
    return (
        any(word.end - word.start >= _SHORTEST_WORD for word in rest)
        and len(text.split()) <= _LONGEST_ITEM_WORDS
        and _PLAIN_ITEM.fullmatch(text) is not None
        and not ((heading := _BODY_SYSTEM.match(sentence.text)) and start < heading.end())
        and not sentence.text[end:].lstrip().startswith(":")
        and not sentence.is_heading(start, end)
        and not sentence.text[:start].endswith("(")
        and not _cues("study", "reports").find(Tokens.of(text))
    )


@cache
def _cues(*kinds: str) -> PhraseMatcher[str]:
    return cue_matcher("label-changes.txt", kinds)
