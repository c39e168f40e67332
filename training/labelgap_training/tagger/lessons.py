"""All the training text, split, mixed and varied."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from zlib import crc32

from labelgap.drugs.catalog import Catalog
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger.windows import Cutter
from labelgap_dictionaries.concepts import load_concepts
from labelgap_training.tagger import corpora
from labelgap_training.tagger.batches import Batch, batches
from labelgap_training.tagger.blurring import Blur
from labelgap_training.tagger.composed import Composer
from labelgap_training.tagger.examples import FIRST_HAND, Example, Source
from labelgap_training.tagger.variation import Variation
from labelgap_training.tagger.written import keys_of, written

# How often a pass takes each example of a source.
_TIMES = {Source.WRITTEN: 1.1, Source.PSYTAR: 1.5, Source.PHEE: 0.8, Source.BC5CDR: 0.9}
# The reviews that are composed anew for each pass.
_COMPOSED = 2200


@dataclass(frozen=True, slots=True)
class Lessons:
    examples: list[Example]
    drugs: dict[str, str]

    @classmethod
    def load(cls, data: Path) -> "Lessons":
        drugs = Catalog({}).text_names()
        finder, folder = DrugFinder(drugs), data / "corpora"
        examples = [*written(keys_of(finder)), *corpora.bc5cdr(folder)]
        examples += [*corpora.psytar(folder, finder), *corpora.phee(folder, finder)]
        return cls([example for example in examples if example.text.strip()], drugs)

    def without(self, share: float) -> "Lessons":
        """All but this share of the texts. A text's own words decide, so adding texts moves none across."""
        return Lessons([e for e in self.examples if crc32(e.text.encode()) % 100 >= 100 * share], self.drugs)

    def batches(self, cutter: Cutter, seed: int) -> Iterator[Batch]:
        """Endless shuffled passes."""
        concepts, random = list(load_concepts().values()), Random(seed)
        vary = Variation(self.examples, concepts, self.drugs, seed)
        composer = Composer(concepts, keys_of(DrugFinder(self.drugs)), random)
        return batches(map(vary, self._passes(composer, random)), cutter)

    def blurred_batches(self, cutter: Cutter, blur: Blur, seed: int) -> Iterator[Batch]:
        """By turns: a batch as it is, one reworded, and first-hand texts that are shuffled as well."""
        first_hand = Lessons([e for e in self.examples if e.reporters <= FIRST_HAND], self.drugs)
        every = self.batches(cutter, seed)
        for reviews in first_hand.batches(cutter, seed + 1):
            yield next(every)
            yield blur.reworded(next(every))
            yield blur.reworded(blur.shuffled(reviews))

    def _passes(self, composer: Composer, random: Random) -> Iterator[Example]:
        while True:
            drawn = [e for e in self.examples for _ in range(int(_TIMES[e.source] + random.random()))]
            drawn += [composer.review() for _ in range(_COMPOSED)]
            random.shuffle(drawn)
            yield from drawn
