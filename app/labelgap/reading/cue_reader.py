"""A reader made of dictionaries alone, for domains that the tagger was not trained on."""

from collections.abc import Iterator, Sequence

from labelgap.core.document import Reporter
from labelgap.core.mention import DrugName, Mention, Reading, Role, Text
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.negation import negation_cue
from labelgap.reading.text.phrases import Phrase, PhraseMatcher, Tokens
from labelgap.reading.text.sentences import sentences
from labelgap_dictionaries.feature_tables import load_terms

# How many words may lie between a cue of benefit and what it treats.
REACH = 3

_DOUBT = {"question", "fear"}
_BENEFIT = "benefit-word"
_REPORTERS = {
    "trial": Reporter.LITERATURE,
    "case-report": Reporter.LITERATURE,
    "first-person": Reporter.PATIENT,
}

Cue = Phrase[tuple[str, ...]]


class CueReader:
    def __init__(self, finder: DrugFinder, vocabulary: Vocabulary) -> None:
        self._finder = finder
        self._effects = vocabulary.matcher
        self._cues = PhraseMatcher(load_terms(vocabulary.cues))

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        return [self._read(text) for text in texts]

    def _read(self, text: Text) -> Reading:
        names = self._finder.find(text.text)
        marks = {mark for cue in self._cues.find(Tokens.of(text.text)) for mark in cue.value}
        reporter = next((who for mark, who in _REPORTERS.items() if mark in marks), Reporter.HEARSAY)
        mentions = (
            Mention(start, end, role, _subject(start, names, sentence, text.drug), reporter)
            for sentence in sentences(text.text)
            for start, end, role in self._roles(text.text, *sentence)
            # "Cataract surgery" names no cataract.
            if not any(name.start < end and start < name.end for name in names)
        )
        return Reading(reporter, tuple(names), tuple(mentions))

    def _roles(self, text: str, offset: int, end: int) -> Iterator[tuple[int, int, Role]]:
        sentence = text[offset:end]
        tokens = Tokens.of(sentence)
        cues = self._cues.find(tokens)
        for effect in self._effects.find(tokens):
            denied = negation_cue(sentence, effect.start, effect.end)
            yield (
                offset + effect.start,
                offset + effect.end,
                Role.NEGATED if denied else _role(effect.first, cues),
            )


def _role(word: int, cues: Sequence[Cue]) -> Role:
    if any(_DOUBT.intersection(cue.value) for cue in cues):
        return Role.HYPOTHETICAL
    before = [cue for cue in cues if 0 <= word - cue.last - 1 <= REACH and "first-person" not in cue.value]
    return Role.INDICATION if before and _BENEFIT in before[-1].value else Role.ADVERSE


def _subject(start: int, names: Sequence[DrugName], sentence: tuple[int, int], own: str | None) -> str | None:
    """The nearest in the sentence, or else the text's own, or else the last one named."""
    if inside := [name for name in names if sentence[0] <= name.start < sentence[1]]:
        return min(inside, key=lambda name: abs(name.start - start)).drug
    return own or next((name.drug for name in reversed(names) if name.start < start), None)
