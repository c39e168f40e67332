"""The examples for the shipped network, gathered from the public data into a scratch home."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from labelgap.core.document import Document, Kind
from labelgap.labels.repository import LabelRepository
from labelgap.relevance.judgement import MILD, NONE, SEVERE
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from labelgap.store.documents import IMPORTED
from labelgap_dictionaries.tables import rows, values
from labelgap_training.labelled import HARMS, UNSCORED, Split, labelled_texts
from labelgap_training.relevance.examples import Example
from labelgap_training.relevance.labelling import label_stored, stored_topics
from labelgap_training.relevance.rules import Rule
from labelgap_training.relevance.texts import Texts, document
from labelgap_training.relevance.topics import Topics

REVIEWS_SEARCHED = 8_000
# Of each kind of text, this many automatic positives and as many negatives.
AUTOMATIC = 400
# Automatic labels cover only the easy texts. At full weight they drown the judged ones.
AUTOMATIC_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Gathered:
    automatic: list[Example]
    # Model-labelled. No text is in both lists.
    judged: list[Example]


def gather(data: Path, workspace: Workspace, rule: Rule) -> Gathered:
    resources = workspace.resources()
    topics = imported_topics(data, workspace)
    texts = Texts(data)
    collections = {
        "reviews": _reviews(texts, {topic.drug.key for topic in topics}, resources),
        "abstracts": texts.abstracts(),
        "pages": texts.pages(),
    }
    judged = [example for name, found in collections.items() for example in _judged(name, found, resources)]
    judged += _stories(resources)
    # The second reader never learnt from these, so they show the network how far to trust it.
    judged += from_claims(data, "dev", resources)
    blind = {example.document.key for example in from_claims(data, "blind", resources)}
    judged = [example for example in judged if example.document.key not in blind]
    pool = {text.key: text for found in collections.values() for text in found.values()}
    pool |= {example.document.key: example.document for example in judged}
    workspace.store.documents.add(list(pool.values()), IMPORTED)
    # A home that is used again may hold texts that are scoring cases.
    allowed = pool.keys() - {example.document.key for example in judged} - blind
    automatic = [e for e in label_stored(workspace, topics, rule) if e.document.key in allowed]
    return Gathered(_balanced(automatic), judged)


def imported_topics(data: Path, workspace: Workspace) -> list[Topics]:
    LabelRepository(workspace.store.labels, workspace.resources().catalog).add_files([data / "labels"])
    return stored_topics(workspace)


def from_claims(data: Path, split: Split, resources: Resources) -> Iterator[Example]:
    """The abstracts and reviews whose claims were labelled. One with only unscored claims is left out."""
    for collection, kind in (("abstracts", Kind.PAPER), ("reviews", Kind.REVIEW)):
        for text in (text for text in labelled_texts(data, collection) if text.split == split):
            source = text.source
            harms = [source.text[start:end] for start, end, letter in text.labels if letter in HARMS]
            if harms or not any(letter in UNSCORED for *_, letter in text.labels):
                named = filter(None, map(resources.vocabulary.matcher.get, harms))
                answer = SEVERE if any("serious" in c.flags for c in named) else MILD if harms else NONE
                row = {"text": source.text, "drug": source.product, "condition": source.condition or ""}
                yield Example(document(row, kind), resources.drug_key(text.drug) or text.drug, answer)


def judgements(collection: str) -> list[list[str]]:
    """The id, the drug asked about (none for a review's own) and the answer."""
    return list(rows(files("labelgap_training.relevance") / "judged" / f"{collection}.txt", 3))


def _judged(collection: str, found: Mapping[str, Document], resources: Resources) -> Iterator[Example]:
    for id_, name, answer in judgements(collection):
        if (text := found.get(id_)) and (drug := resources.drug_key(name or text.product)):
            yield Example(text, drug, answer)


def _stories(resources: Resources) -> Iterator[Example]:
    for asked, text in rows(files("labelgap_training.relevance") / "judged" / "stories.txt", 2):
        story = document({"text": text.replace("\\n", "\n")}, Kind.PAGE)
        for name, answer in (pair.split(": ") for pair in values(asked)):
            yield Example(story, resources.drug_key(name) or name, answer)


def _reviews(texts: Texts, drugs: set[str], resources: Resources) -> dict[str, Document]:
    """The judged reviews, and a sample of those of these drugs. Ids are hashes, so their order is random."""
    products = {row["id"]: row["drug"] for row in texts.review_rows()}
    wanted = {product for product in set(products.values()) if resources.drug_key(product) in drugs}
    sample = sorted(id_ for id_, product in products.items() if product in wanted)[-REVIEWS_SEARCHED:]
    return texts.reviews({*sample, *(id_ for id_, _, _ in judgements("reviews"))})


def _balanced(examples: Sequence[Example]) -> list[Example]:
    shuffled = random.Random(0).sample(examples, len(examples))
    groups = (
        [e for e in shuffled if (e.document.kind, e.relevant) == (k, r)] for k in Kind for r in (True, False)
    )
    return [replace(example, weight=AUTOMATIC_WEIGHT) for group in groups for example in group[:AUTOMATIC]]
