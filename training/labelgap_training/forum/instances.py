"""Turn the public corpora into instances: a drug and an effect in one sentence, with the right answer."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from labelgap.core.mention import Role
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.relations.pairs import Pair, sentence_pairs
from labelgap_training.data import required
from labelgap_training.tagger import corpora
from labelgap_training.tagger.examples import Example
from labelgap_training.tagger.written import keys_of, written

# Each held-out file, and the training file that has its format.
_HELD_OUT = {
    "cases/psytar.mentions.jsonl": "psytar/train.jsonl",
    "corpora/phee/dev.json": "phee/train.json",
    "corpora/bc5cdr/CDR_DevelopmentSet.PubTator.txt": "bc5cdr/CDR_TrainingSet.PubTator.txt",
}


@dataclass(frozen=True, slots=True)
class Instance:
    example: Example
    pair: Pair
    adverse: bool
    # What the path classifier learns: adverse or denied. A denial is off the path, so the filter finds it.
    related: bool

    @property
    def sentence(self) -> str:
        return self.example.text[slice(*self.pair.sentence)]


def instances(examples: Iterable[Example]) -> Iterator[Instance]:
    """Yields each drug name with each effect in its sentence, unless the corpus leaves the drug open."""
    for example in examples:
        effects = {(effect.start, effect.end): effect for effect in example.effects}
        for pair in sentence_pairs(example.text, example.names, effects):
            effect = effects[pair.effect]
            if effect.drugs is not None or Role.ADVERSE not in effect.roles:
                tied = pair.name.drug in (effect.drugs or ())
                adverse = tied and Role.ADVERSE in effect.roles
                yield Instance(example, pair, adverse, adverse or (tied and Role.NEGATED in effect.roles))


def training_examples(data: Path, finder: DrugFinder) -> list[Example]:
    """Returns all the examples that the tagger was trained on."""
    return [*_corpora(data / "corpora", finder), *written_examples(finder)]


def written_examples(finder: DrugFinder) -> list[Example]:
    return list(written(keys_of(finder)))


def held_out_examples(data: Path, finder: DrugFinder, seen: Iterable[Example]) -> list[Example]:
    """The corpora's development parts, less any text that is also among `seen`."""
    known = {example.text for example in seen}
    with tempfile.TemporaryDirectory() as folder:
        for held_out, name in _HELD_OUT.items():
            Path(folder, name).parent.mkdir()
            shutil.copyfile(required(data / held_out), Path(folder, name))
        return [example for example in _corpora(Path(folder), finder) if example.text not in known]


def _corpora(folder: Path, finder: DrugFinder) -> list[Example]:
    return [*corpora.psytar(folder, finder), *corpora.phee(folder, finder), *corpora.bc5cdr(folder)]
