"""The method of Liu and Chen 2015: the path kernel proposes, and the semantic filter disposes."""

from collections.abc import Iterator
from dataclasses import dataclass

from labelgap.core.mention import Reading, Role, Text
from labelgap.reading.relations import Meanings
from labelgap.reading.relations.filtering import SemanticFilter
from labelgap.reading.relations.kernel import PathClassifier
from labelgap.reading.relations.pairs import Pair, effect_spans, sentence_pairs, with_links
from labelgap.reading.relations.paths import PathFinder


@dataclass(frozen=True, slots=True)
class JudgedPair:
    """What the kernel and the filter each say of a pair."""

    pair: Pair
    related: bool
    role: Role


@dataclass(frozen=True, slots=True)
class LiuChen:
    finder: PathFinder
    classifier: PathClassifier
    filter: SemanticFilter

    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        judged = self.judge(text, reading, meanings)
        # An indication or a denial is worth recording even where the kernel sees no link.
        kept = (each for each in judged if each.related or each.role is not Role.ADVERSE)
        return with_links(text.text, reading, ((j.pair.effect, j.pair.name.drug, j.role) for j in kept))

    def judge(self, text: Text, reading: Reading, meanings: Meanings) -> Iterator[JudgedPair]:
        candidates = sentence_pairs(text.text, reading.drugs, effect_spans(reading))
        pairs = [pair for pair in candidates if self.filter.knows(text, pair, meanings)]
        verdicts = self.classifier.related(self.finder.paths([(text.text, pair) for pair in pairs]))
        for pair, related in zip(pairs, verdicts, strict=True):
            yield JudgedPair(pair, related, self.filter.role(text, pair, meanings))
