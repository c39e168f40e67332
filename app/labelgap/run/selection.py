"""Which documents are about a drug, and which of those may be stored and read."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from labelgap.core.document import Document, Kind
from labelgap.core.drug import Drug
from labelgap.core.masking import without_details
from labelgap.drugs.forms import routes_agree
from labelgap.findings.request import RunRequest
from labelgap.reading.text.language import is_foreign
from labelgap.run.paper_keys import under_known_keys
from labelgap.run.resources import Resources
from labelgap.run.stored_reading import readings_version
from labelgap.run.workspace import Workspace
from labelgap.store.store import Store


class _Scanned(NamedTuple):
    """The origin of each document about a drug, by key, among all documents up to `newest_id`."""

    newest_id: int
    found: dict[str, str]


def stored_about(
    drugs: Sequence[Drug], origins: Collection[str], store: Store, resources: Resources
) -> dict[str, dict[str, str]]:
    """For each drug's key, the stored documents from these origins that review or name it: key to origin.

    What was found is stored, so each document is looked through only once for a drug.
    """
    stored, version = store.cache("documents about", _Scanned), readings_version(resources)
    newest, keys = store.documents.newest_id(), [drug.key for drug in drugs]
    known = {key: _Scanned(0, {}) for key in keys} | stored.get(keys, version)
    if (after := min((scanned.newest_id for scanned in known.values()), default=newest)) < newest:
        # A document whose drug was corrected is stored anew, and may no longer be about this one.
        earlier = {key for scanned in known.values() for key in scanned.found}
        for key in store.documents.stored_after(earlier, after):
            for scanned in known.values():
                scanned.found.pop(key, None)
        for key, origin, about in _drugs_of_documents(drugs, after, store, resources):
            for drug in known.keys() & about:
                known[drug].found[key] = origin
        stored.put({drug: _Scanned(newest, scanned.found) for drug, scanned in known.items()}, version)
    chosen = {d: {k: origin for k, origin in s.found.items() if origin in origins} for d, s in known.items()}
    return {drug: found for drug, found in chosen.items() if found}


def _drugs_of_documents(
    drugs: Sequence[Drug], after: int, store: Store, resources: Resources
) -> Iterator[tuple[str, str, set[str]]]:
    """The key and origin of at least each newer document about these drugs, and which of them it is about."""
    wanted = {drug.key for drug in drugs}
    of_product = cache(lambda product: resources.drug_cells.read(product).keys if product else set())
    # Most texts hold none of the names, which is far cheaper to see than which drugs they do name.
    owners: dict[str, set[str]] = defaultdict(set)
    for drug in drugs:
        for name in resources.catalog.search_names(drug):
            owners[_first_word(name)].add(drug.key)
    sieve = AhoCorasick(sorted(owners))
    likely = store.documents.scan_for(
        sieve, lambda product: not wanted.isdisjoint(of_product(product)), after
    )
    for key, origin, product, text in likely:
        about = of_product(product)
        words = sieve.find_matches_as_strings(text.lower(), overlapping=True)
        # Each drug must pass by a name of its own, or its documents would depend on the others asked for.
        if possible := {drug for word in words for drug in owners[word]} - about:
            about = about | possible.intersection(name.drug for name in resources.readers.finder.find(text))
        yield key, origin, about


def names_drug(document: Document, drug: Drug, resources: Resources) -> bool:
    if drug.key in resources.drug_cells.read(document.product or "").keys:
        return True
    return any(name.drug == drug.key for name in resources.readers.finder.find(document.text))


def excluded(document: Document, drug: Drug, request: RunRequest, resources: Resources) -> str | None:
    """Why a run leaves out a document about its drug, if it does."""
    if document.paper and document.paper.retracted:
        return "retracted"
    if request.before and not document.date:
        return "undated"
    if request.before and document.date and document.date >= request.before:
        return "too recent"
    routes = resources.drug_cells.read(document.product or "").routes_of(drug.key)
    if request.route and routes_differ(routes, [request.route]):
        return "other route"
    if not resources.domain and is_foreign(document.text):
        return "not in English"
    return None


def routes_differ(some: Collection[str], others: Collection[str]) -> bool:
    """False when either side is unknown."""
    return bool(some and others) and not any(routes_agree(one, other) for one in some for other in others)


def _first_word(name: str) -> str:
    return "".join(c if c.isalnum() else " " for c in name.lower()).split()[0]


def with_thread_drug(documents: Sequence[Document], resources: Resources) -> list[Document]:
    """A post that names no drug, under a title that names one, is about that one: "it gave me a rash"."""
    titles = {d.title for d in documents if d.kind is Kind.POST and d.title and not d.product}
    named = {title: _only_drug(title, resources) for title in titles}
    return [_about(document, named.get(document.title or ""), resources) for document in documents]


def _only_drug(title: str, resources: Resources) -> str | None:
    """As the title spells it, since a brand can settle the route, unless that is a misspelling."""
    names = resources.readers.finder.find(title)
    if len({name.drug for name in names}) != 1:
        return None
    written = title[names[0].start : names[0].end]
    return written if resources.drug_key(written) == names[0].drug else names[0].drug


def _about(document: Document, product: str | None, resources: Resources) -> Document:
    if not product or document.product or document.kind is not Kind.POST:
        return document
    others = {name.drug for name in resources.readers.finder.find(document.text)} - {
        resources.drug_key(product)
    }
    return document if others else replace(document, product=product)


def admitted(documents: Sequence[Document], workspace: Workspace) -> list[Document]:
    """Those that were not forgotten, without their personal details. A known paper has its stored key."""
    blocks, secret = workspace.store.blocks, workspace.author_secret
    # What was forgotten is known by the form in which it was stored, which may be either.
    allowed = blocks.allowed([without_details(document, secret) for document in blocks.allowed(documents)])
    return under_known_keys(allowed, workspace.store.documents)
