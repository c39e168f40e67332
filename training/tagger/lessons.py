"""All the training text, split, mixed and varied."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from zlib import crc32

from app.drugs.catalog import Catalog
from app.reading.drug_names import DrugFinder
from app.reading.windows import Cutter
from dictionaries.concepts import load_concepts
from training.tagger import corpora
from training.tagger.batches import Batch, batches
from training.tagger.examples import Example, Source
from training.tagger.variation import Variation
from training.tagger.written import written

# How often a pass takes each example of a source.
_TIMES = {Source.WRITTEN: 1.1, Source.PSYTAR: 1.5, Source.PHEE: 0.8, Source.BC5CDR: 0.9}


@dataclass(frozen=True, slots=True)
class Lessons:
    examples: list[Example]
    drugs: dict[str, str]

    @classmethod
    def load(cls, data: Path) -> "Lessons":
        drugs = Catalog({}).text_names()
        finder, folder = DrugFinder(drugs), data / "corpora"
        examples = [*written(lambda name: finder.identify(name) or name.lower()), *corpora.bc5cdr(folder)]
        examples += [*corpora.psytar(folder, finder), *corpora.phee(folder, finder)]
        return cls([example for example in examples if example.text.strip()], drugs)

    def without(self, share: float) -> "Lessons":
        """All but this share of the texts. A text's own words decide, so adding texts moves none across."""
        return Lessons([e for e in self.examples if crc32(e.text.encode()) % 100 >= 100 * share], self.drugs)

    def batches(self, cutter: Cutter, seed: int) -> Iterator[Batch]:
        """Endless shuffled passes."""
        vary = Variation(self.examples, list(load_concepts().values()), self.drugs, seed)
        return batches(map(vary, self._passes(Random(seed))), cutter)

    def _passes(self, random: Random) -> Iterator[Example]:
        while True:
            drawn = [e for e in self.examples for _ in range(int(_TIMES[e.source] + random.random()))]
            random.shuffle(drawn)
            yield from drawn
