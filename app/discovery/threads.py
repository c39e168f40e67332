"""What a thread's title says about its replies."""

from collections.abc import Sequence
from dataclasses import replace

from app.core.document import Document, Kind
from app.discovery.toolkit import Toolkit


def with_thread_drug(documents: Sequence[Document], toolkit: Toolkit) -> list[Document]:
    """A post that names no drug, under a title that names one, is about that one: "it gave me a rash"."""
    titles = {d.title for d in documents if d.kind is Kind.POST and d.title and not d.product}
    named = {title: _only_drug(title, toolkit) for title in titles}
    return [_about(document, named.get(document.title or ""), toolkit) for document in documents]


def _only_drug(title: str, toolkit: Toolkit) -> str | None:
    """As the title spells it, since a brand can settle the route, unless that is a misspelling."""
    names = toolkit.readers.finder.find(title)
    if len({name.drug for name in names}) != 1:
        return None
    written = title[names[0].start : names[0].end]
    return written if toolkit.drug_key(written) == names[0].drug else names[0].drug


def _about(document: Document, product: str | None, toolkit: Toolkit) -> Document:
    if not product or document.product or document.kind is not Kind.POST:
        return document
    others = {name.drug for name in toolkit.readers.finder.find(document.text)} - {toolkit.drug_key(product)}
    return document if others else replace(document, product=product)
