"""Run each method of Liu and Chen's Table 1, and labelgap's reader, on the same instances."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from labelgap.core.mention import Reading, Role, Text
from labelgap.models.kernel import load_path_finder
from labelgap.reading.relations.cooccurrence import cooccurring
from labelgap.reading.relations.liu_chen import FaersTerms, SemanticFilter
from labelgap.reading.relations.pairs import Span
from labelgap.run.resources import Resources
from labelgap_training.data import required
from labelgap_training.forum.instances import Instance
from labelgap_training.forum.learners import PathLearner, WordLearner, cross_validated

COOCCURRENCE, FILTERED, READER = "co-occurrence", "kernel with filter", "reader"


def verdicts(
    tested: Sequence[Instance],
    taught: Sequence[Instance],
    readings: Mapping[str, Reading],
    indications: FaersTerms,
    resources: Resources,
) -> dict[str, list[bool]]:
    """Maps each method to whether it finds each tested instance adverse. `readings` are keyed by text."""
    every, documents = [*tested, *taught], [instance.example.text for instance in tested]
    adverse, related = [i.adverse for i in every], [i.related for i in every]
    paths = load_path_finder().paths([(i.example.text, i.pair) for i in every])
    kernel = cross_validated(PathLearner(paths), related, documents)
    passed = _pass_filter(tested, indications, resources)
    return {
        COOCCURRENCE: [any(cooccurring(i.example.text, [i.pair.name], [i.pair.effect])) for i in tested],
        "bag of words": cross_validated(WordLearner([i.sentence for i in every]), adverse, documents),
        "bag of the words between": cross_validated(WordLearner([*map(_between, every)]), adverse, documents),
        "kernel": kernel,
        FILTERED: [linked and kept for linked, kept in zip(kernel, passed, strict=True)],
        READER: [_reader_blames(i, readings[i.example.text]) for i in tested],
    }


def sider_indications(data: Path, resources: Resources) -> FaersTerms:
    """SIDER's indications stand in for those of FAERS, which the public subset lacks."""
    folder, vocabulary = data / "reference" / "sider4.1", resources.vocabulary
    with required(folder / "drug_names.tsv").open(encoding="utf-8") as file:
        drugs = {
            id_: resources.readers.finder.identify(name) for id_, name in csv.reader(file, delimiter="\t")
        }
    treated = defaultdict(set)
    with gzip.open(required(folder / "meddra_all_indications.tsv.gz"), "rt", encoding="utf-8") as file:
        for id_, _, method, *_, term in csv.reader(file, delimiter="\t"):
            if (
                method == "NLP_indication"
                and (drug := drugs.get(id_))
                and (found := vocabulary.matcher.get(term))
            ):
                treated[drug].add(vocabulary.base(vocabulary.effect(found.id)).id)
    return FaersTerms(indications={drug: frozenset(ids) for drug, ids in treated.items()})


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _pass_filter(tested: Sequence[Instance], indications: FaersTerms, resources: Resources) -> list[bool]:
    semantic_filter = SemanticFilter(indications, resources.vocabulary)
    asked = sorted({i.example.text[slice(*i.pair.effect)].lower() for i in tested})
    meanings = dict(zip(asked, resources.normaliser.effects(asked), strict=True))

    def role(instance: Instance) -> Role:
        # Each corpus has its own keys for drugs, and the indications have labelgap's.
        text, name = instance.example.text, instance.pair.name
        keyed = replace(
            name, drug=resources.readers.finder.identify(text[name.start : name.end]) or name.drug
        )
        return semantic_filter.role(Text(text), replace(instance.pair, name=keyed), meanings)

    return [role(instance) is Role.ADVERSE for instance in tested]


def _between(instance: Instance) -> str:
    first, second = sorted([instance.pair.effect, (instance.pair.name.start, instance.pair.name.end)])
    return instance.example.text[first[1] : second[0]]


def _reader_blames(instance: Instance, reading: Reading) -> bool:
    """Whether the reader blames the instance's effect on its drug. It must find both spans by itself."""
    name = instance.pair.name.start, instance.pair.name.end
    drugs = {found.drug for found in reading.drugs if overlap((found.start, found.end), name)}
    return any(
        m.role is Role.ADVERSE and m.drug in drugs and overlap((m.start, m.end), instance.pair.effect)
        for m in reading.mentions
    )
