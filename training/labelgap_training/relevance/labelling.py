"""The automatic labelling of section 4.1: ask the sources about each drug, and label what comes."""

import asyncio
from collections.abc import Iterator, Sequence

from labelgap.core.document import Document
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput
from labelgap.core.settings import Settings
from labelgap.labels.repository import LabelRepository
from labelgap.run.selection import stored_about
from labelgap.run.workspace import Workspace
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.searching import DrugQuery, SourceResult, search
from labelgap.sources.search.table import available_sources
from labelgap_training.relevance.examples import Example
from labelgap_training.relevance.rules import Rule, scan
from labelgap_training.relevance.topics import Topics, label_topics

# Its terms forbid training on what it finds.
BARRED = "brave"
TERMS_ASKED = 8


def stored_topics(workspace: Workspace, drugs: Sequence[Drug] = ()) -> list[Topics]:
    """For these drugs, or else all with a stored label. A drug whose label lacks either set is left out."""
    resources = workspace.resources()
    repository = LabelRepository(workspace.store.labels, resources.catalog)
    drugs = drugs or list(filter(None, map(resources.catalog.lookup, workspace.store.labels.drugs())))
    topics = (label_topics(drug, repository.consult(drug).labels[:1], resources.vocabulary) for drug in drugs)
    return [topic for topic in topics if topic.effects and topic.illnesses]


def check_sources(sources: Sequence[str], settings: Settings) -> None:
    if BARRED in sources:
        raise BadInput("Brave's terms forbid training on its results. Choose another source.")
    usable = [source for source in available_sources(settings) if source != BARRED]
    if others := sorted(set(sources) - set(usable)):
        raise BadInput(f"{others[0]!r} is no source that is set up. Choose from {', '.join(usable)}.")


def fetch(
    workspace: Workspace, topics: Sequence[Topics], sources: Sequence[str], pages: int
) -> list[SourceResult]:
    """Ask each source for the drug with its illnesses, then with its side effects, and store what comes."""
    check_sources(sources, workspace.settings)
    queries = [query for topic in topics for query in _queries(topic, workspace)]
    results = asyncio.run(_ask(workspace, queries, sources, pages))
    for result in results:
        workspace.store.documents.add(result.documents, result.name)
    return results


def label_stored(workspace: Workspace, topics: Sequence[Topics], rule: Rule) -> Iterator[Example]:
    """Label each stored document, fetched or imported, that is about one of the drugs."""
    resources, documents = workspace.resources(), workspace.store.documents
    origins = [origin for origin in documents.origins() if origin != BARRED]
    about = (
        stored_about([topic.drug for topic in topics], origins, workspace.store, resources) if topics else {}
    )
    for topic in topics:
        found: dict[str, Document] = documents.get(list(about.get(topic.drug.key, ())))
        for key in sorted(found):
            if answer := rule(scan(found[key], topic, resources)):
                yield Example(found[key], topic.drug.key, answer)


def _queries(topic: Topics, workspace: Workspace) -> Iterator[DrugQuery]:
    concepts, drug = workspace.resources().vocabulary.concepts, topic.drug
    for effects in (topic.illnesses, topic.effects):
        asked = [concepts[effect] for effect in effects[:TERMS_ASKED]]
        # An effect's name is often the lay one, and papers use the next: "hypertension".
        others = (next((w for w in concept.wordings if w != concept.name), concept.name) for concept in asked)
        terms = (*(concept.name for concept in asked), *others)
        yield DrugQuery(drug.name, drug.ingredients, drug.brands, terms)


async def _ask(
    workspace: Workspace, queries: list[DrugQuery], sources: Sequence[str], pages: int
) -> list[SourceResult]:
    results: list[SourceResult] = []
    async with HttpClient(workspace.settings) as network:
        for query in queries:
            results += await asyncio.gather(
                *(search(network, s, query, pages, lambda *_: None) for s in sources)
            )
    return results
