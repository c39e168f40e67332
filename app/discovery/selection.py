"""Which documents are about a drug."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from ahocorasick_rs import AhoCorasick

from app.core.document import Document
from app.core.drug import Drug
from app.discovery.request import RunRequest
from app.discovery.toolkit import Toolkit
from app.drugs.catalog import routes_agree
from app.reading.language import is_foreign
from app.store.documents import Documents


def stored_about(
    drugs: Sequence[Drug], origins: Sequence[str], documents: Documents, toolkit: Toolkit
) -> dict[str, dict[str, str]]:
    """For each drug key, the origin of each stored document that reviews or names it, in one pass."""
    wanted = {drug.key for drug in drugs}
    products = {product: toolkit.drug_cells.read(product).keys for product in documents.product_counts()}
    # Most texts hold none of the names, which is far cheaper to see than which drugs they do name.
    sieve = AhoCorasick(
        sorted({_first_word(n) for drug in drugs for n in toolkit.catalog.search_names(drug)})
    )
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for key, origin, product, text in documents.scan(origins):
        about = set(products.get(product or "", ()))
        if not wanted <= about and sieve.find_matches_as_indexes(text.lower()):
            about.update(name.drug for name in toolkit.readers.finder.find(text))
        for drug in wanted & about:
            found[drug][key] = origin
    return found


def names_drug(document: Document, drug: Drug, toolkit: Toolkit) -> bool:
    if drug.key in toolkit.drug_cells.read(document.product or "").keys:
        return True
    return any(name.drug == drug.key for name in toolkit.readers.finder.find(document.text))


def excluded(document: Document, drug: Drug, request: RunRequest, toolkit: Toolkit) -> str | None:
    """Why a run leaves out a document about its drug, if it does."""
    if request.before and not document.date:
        return "undated"
    if request.before and document.date and document.date >= request.before:
        return "too recent"
    routes = toolkit.drug_cells.read(document.product or "").routes_of(drug.key)
    if request.route and routes_differ(routes, [request.route]):
        return "other route"
    if not toolkit.domain and is_foreign(document.text):
        return "not in English"
    return None


def routes_differ(some: Collection[str], others: Collection[str]) -> bool:
    """False when either side is unknown."""
    return bool(some and others) and not any(routes_agree(one, other) for one in some for other in others)


def _first_word(name: str) -> str:
    return "".join(c if c.isalnum() else " " for c in name.lower()).split()[0]
