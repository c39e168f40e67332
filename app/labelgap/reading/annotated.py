"""A text together with what the reader and the normaliser made of it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from labelgap.core.mention import DrugName, Effect, Mention, Reading, Text
from labelgap.reading.text.parsed import ParsedText
from labelgap.reading.text.phrases import PhraseMatcher

# A text with no stated drug is taken to be about one that has this share of its drug names.
DOMINANT_SHARE = 0.6


@dataclass(frozen=True)
class Annotated:
    """The one object that carries a text through relevance, the tally and the passages."""

    text: Text
    reading: Reading
    # Effects by wording, for at least the wordings of this text.
    meanings: Mapping[str, tuple[Effect, ...]]
    _parsed: ParsedText | None = field(default=None, compare=False)

    def revised(self, reading: Reading, meanings: Mapping[str, tuple[Effect, ...]]) -> "Annotated":
        """The same text with another reading. `meanings` go before those that it has."""
        own = {words: self.meanings[words] for words in wordings(self.text, self.reading)}
        return Annotated(self.text, reading, own | dict(meanings), self.parsed)

    @cached_property
    def parsed(self) -> ParsedText:
        return self._parsed or ParsedText(self.text.text)

    def effects(self) -> Iterator[tuple[Mention, Effect]]:
        """Each mention with each effect that it means. "Side effects" means none."""
        for mention in self.reading.mentions:
            for effect in self.meanings[wording(self.text, mention)]:
                yield mention, effect

    def treated(self) -> tuple[Effect, ...]:
        """The condition that the document says the drug was taken for."""
        return self.meanings[self.text.condition.lower()] if self.text.condition else ()

    def about(self, drug: str | None) -> "Annotated":
        """A text about several drugs, as one of them sees it. They share what is tied to none of them."""
        text, listed = self.text, self.text.listed
        if not listed or drug == text.drug:
            return self
        tied = {mention.start for mention in self.reading.mentions if mention.drug in listed}
        mentions: list[Mention] = []
        for mention in self.reading.mentions:
            if mention.drug not in (None, text.drug):
                mentions.append(mention)
            elif mention.start not in tied:
                mentions += [replace(mention, drug=each) for each in listed]
        text = replace(text, drug=drug) if drug in listed else text
        return replace(self, text=text, reading=replace(self.reading, mentions=tuple(mentions)))

    def drug_of(self, mention: Mention) -> str | None:
        """The mention's own drug, or else the one that the whole text is about."""
        return mention.drug or self.subject

    def spelt_out(self, drug: str) -> list[DrugName]:
        """Where the words of a drug's key stand, if the reader found that drug nowhere."""
        if self.text.drug == drug or any(name.drug == drug for name in self.reading.drugs):
            return []
        return [DrugName(match.start, match.end, drug) for match in _matcher(drug).find(self.parsed.tokens)]

    @cached_property
    def subject(self) -> str | None:
        if self.text.drug or not self.reading.drugs:
            return self.text.drug
        [(drug, count)] = Counter(name.drug for name in self.reading.drugs).most_common(1)
        return drug if count >= DOMINANT_SHARE * len(self.reading.drugs) else None


@lru_cache(maxsize=256)
def _matcher(drug: str) -> PhraseMatcher[str]:
    return PhraseMatcher([(drug, drug)])


def wording(text: Text, mention: Mention) -> str:
    return text.text[mention.start : mention.end].lower()


def wordings(text: Text, reading: Reading) -> set[str]:
    """All that the normaliser must be asked for one text."""
    found = {wording(text, mention) for mention in reading.mentions}
    return found | {text.condition.lower()} if text.condition else found
