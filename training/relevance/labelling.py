"""The automatic labelling of section 4.1: ask the sources about each drug, and label what comes."""

import asyncio
from collections.abc import Iterator, Sequence

from app.core.document import Document
from app.core.drug import Drug
from app.core.errors import BadInput
from app.core.settings import Settings
from app.discovery.selection import stored_about
from app.discovery.workspace import Workspace
from app.labels.shelf import Shelf
from app.sources.http import Network
from app.sources.names import available_sources
from app.sources.search import Query, SourceResult, search
from training.relevance.examples import Example
from training.relevance.rules import Rule, scan
from training.relevance.topics import Topics, label_topics

# Its terms forbid training on what it finds.
BARRED = "brave"
TERMS_ASKED = 8


def stored_topics(workspace: Workspace, drugs: Sequence[Drug] = ()) -> list[Topics]:
    """For these drugs, or else all with a stored label. A drug whose label lacks either set is left out."""
    toolkit = workspace.toolkit()
    shelf = Shelf(workspace.store.labels, toolkit.catalog)
    drugs = drugs or list(filter(None, map(toolkit.catalog.lookup, workspace.store.labels.drugs())))
    topics = (label_topics(drug, shelf.consult(drug).labels[:1], toolkit.vocabulary) for drug in drugs)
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
    toolkit, documents = workspace.toolkit(), workspace.store.documents
    origins = [origin for origin in documents.origins() if origin != BARRED]
    about = stored_about([topic.drug for topic in topics], origins, documents, toolkit) if topics else {}
    for topic in topics:
        found: dict[str, Document] = documents.get(list(about.get(topic.drug.key, ())))
        for key in sorted(found):
            if answer := rule(scan(found[key], topic, toolkit)):
                yield Example(found[key], topic.drug.key, answer)


def _queries(topic: Topics, workspace: Workspace) -> Iterator[Query]:
    concepts, drug = workspace.toolkit().vocabulary.concepts, topic.drug
    for effects in (topic.illnesses, topic.effects):
        terms = tuple(concepts[effect].name for effect in effects[:TERMS_ASKED])
        yield Query(drug.name, drug.ingredients, drug.brands, terms)


async def _ask(
    workspace: Workspace, queries: list[Query], sources: Sequence[str], pages: int
) -> list[SourceResult]:
    results: list[SourceResult] = []
    async with Network(workspace.settings) as network:
        for query in queries:
            results += await asyncio.gather(
                *(search(network, s, query, pages, lambda _: None) for s in sources)
            )
    return results
