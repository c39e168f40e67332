"""The second reader's examples, gathered from every source and varied for each pass."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from labelgap.core.mention import Answer
from labelgap.drugs.catalog import Catalog
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.text.sentences import sentences
from labelgap_training.labelled import COLLECTIONS, Split, labelled_texts
from labelgap_training.second_reader.examples import Example, of_labelled, of_tagged
from labelgap_training.tagger import corpora
from labelgap_training.tagger.written import keys_of, written

# A post has no fields, so a review often goes without its own.
HIDE_DRUG, HIDE_CONDITION, JOIN_LINES = 0.4, 0.4, 0.5
# Answers that are easy to learn. A text that has no other is drawn less often.
_PLAIN = {Answer.ILLNESS, Answer.NOT_AN_EFFECT}


def real_examples(data: Path, split: Split) -> list[Example]:
    finder, examples = DrugFinder(Catalog({}).text_names()), []
    for collection in COLLECTIONS:
        # A text's first line in the file is seen from its main drug: for a review, the one reviewed.
        main: dict[str, str] = {}
        for text in labelled_texts(data, collection):
            about = main.setdefault(text.source.id, text.drug) if text.source.product else None
            if text.split == split and text.labels:
                examples.append(of_labelled(text, finder, about))
    return examples


def other_examples(data: Path) -> list[Example]:
    """From the texts that were written for training, and from PsyTAR and PHEE."""
    finder, folder = DrugFinder(Catalog({}).text_names()), data / "corpora"
    sources = (*written(keys_of(finder)), *corpora.psytar(folder, finder), *corpora.phee(folder, finder))
    return [
        replace(example, source=(tagged.topic or "").partition("-")[0].removesuffix(".txt") + " (written)")
        if tagged.topic
        else example
        for tagged in sources
        for example in of_tagged(tagged)
    ]


def blame_examples(data: Path) -> list[Example]:
    """BC5CDR's abstracts, which say only which chemical caused which disease, in any species."""
    held_out = {text.source.text for text in labelled_texts(data, "abstracts") if text.split != "train"}
    return [
        replace(example, candidates=tuple(c._replace(answers=frozenset()) for c in example.candidates))
        for tagged in corpora.bc5cdr(data / "corpora")
        if tagged.text not in held_out
        for example in of_tagged(tagged)
    ]


def one_pass(
    examples: Sequence[Example], shares: dict[str, float], plain_share: float, random: Random
) -> Iterator[Example]:
    """`shares` says how often a text of each source is drawn, and "" how often one of any other."""
    for example in examples:
        plain = all(candidate.answers & _PLAIN for candidate in example.candidates)
        times = shares.get(example.source, shares[""]) * (plain_share if plain else 1)
        yield from (varied(example, random) for _ in range(int(times + random.random())))


def varied(example: Example, random: Random) -> Example:
    named = {name.drug for name in example.names}
    if example.about in named and example.drug in named and random.random() < HIDE_DRUG:
        example = replace(example, about=None, condition=None)
    if random.random() < HIDE_CONDITION:
        example = replace(example, condition=None)
    if example.source in ("abstracts", "psytar") and random.random() < JOIN_LINES:
        example = replace(example, text=example.text.replace("\n", " "))
    return example


def shortened(example: Example) -> Example:
    """Without the sentences that have neither a candidate nor the drug, unless they open the text."""
    own = [name for name in example.names if name.drug == example.drug]
    starts = [one.start for one in example.candidates] + [name.start for name in own]
    idle = [(a, b, "") for a, b in sentences(example.text)[3:] if not any(a <= start < b for start in starts)]
    return example.edited(idle)
