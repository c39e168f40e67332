"""How often the automatic labels agree with people's, and with a model's."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from labelgap.relevance.judgement import NONE
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from labelgap_training.data import required
from labelgap_training.labelled import Split
from labelgap_training.relevance import people
from labelgap_training.relevance.gathering import from_claims, imported_topics
from labelgap_training.relevance.rules import RULES, scan
from labelgap_training.relevance.scores import percent, precisions
from labelgap_training.relevance.topics import Topics, disjoint, named


def agreement(data: Path, workspace: Workspace) -> Iterator[dict[str, object]]:
    """A line for each corpus and rule. What a rule neither accepts nor rejects, it leaves unlabelled."""
    resources = workspace.resources()
    topics = _sider_topics(data, resources) | {t.drug.key: t for t in imported_topics(data, workspace)}
    corpora = {
        corpus.__name__: list(corpus(data, resources))
        for corpus in (people.psytar, people.bc5cdr, people.mesh)
    }
    corpora["all three"] = [example for examples in corpora.values() for example in examples]
    splits: tuple[Split, ...] = ("train", "blind")
    corpora |= {f"model-labelled {split}": list(from_claims(data, split, resources)) for split in splits}
    for corpus, every in corpora.items():
        examples = [example for example in every if example.drug in topics]
        scans = [scan(example.document, topics[example.drug], resources) for example in examples]
        for name, rule in RULES.items():
            answers = [rule(found) for found in scans]
            labelled = [(answer, e) for answer, e in zip(answers, examples, strict=True) if answer]
            figures = precisions(
                [answer != NONE for answer, _ in labelled], [e.relevant for _, e in labelled]
            )
            labelled_share = percent([answer is not None for answer in answers])
            yield {"set": corpus, "rule": name, "texts": len(examples), "yield": labelled_share, **figures}


def _sider_topics(data: Path, resources: Resources) -> dict[str, Topics]:
    """Few of the corpora's drugs have a label at hand. SIDER lists what the others' labels said."""
    folder = data / "reference" / "sider4.1"
    harms, uses = (_terms(folder / f"meddra_all_{name}.tsv.gz") for name in ("se", "indications"))
    names = csv.reader(
        required(folder / "drug_names.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"
    )
    return {
        drug.key: disjoint(
            drug, named(harms[id_], resources.vocabulary), named(uses[id_], resources.vocabulary)
        )
        for id_, name in names
        if (drug := resources.catalog.lookup(name))
    }


def _terms(file: Path) -> dict[str, list[str]]:
    terms: dict[str, list[str]] = defaultdict(list)
    with gzip.open(required(file), "rt", encoding="utf-8") as lines:
        for compound, *_, level, _code, term in csv.reader(lines, delimiter="\t"):
            if level == "PT":
                terms[compound].append(term)
    return terms
