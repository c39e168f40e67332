"""Finds the effects in each paper that NLM's indexers also blamed on the drug."""

import re
from collections.abc import Sequence

from labelgap.core.digest import digest
from labelgap.core.document import Document
from labelgap.core.drug import Drug
from labelgap.core.mention import Effect
from labelgap.drugs.ingredients import ingredient_set
from labelgap.reading.annotated import Annotated
from labelgap.run.resources import Resources
from labelgap.store.store import Store

_INDUCED = re.compile(r"(?:chemical and )?drug.induced")


def indexed_harms(
    documents: Sequence[Document], texts: Sequence[Annotated], drug: Drug, store: Store, resources: Resources
) -> list[frozenset[Effect]]:
    """Each document's effects that are coded as chemically induced, if the drug is coded as harmful."""
    headings = [_induced(document, drug) for document in documents]
    asked = sorted({heading for own in headings for heading in own})
    cache = store.cache("heading", tuple[Effect, ...])
    meanings = cache.get_or_make(asked, digest(resources.versions), resources.meanings)

    def agreed(own: list[str], text: Annotated) -> frozenset[Effect]:
        base = resources.vocabulary.base
        coded = {base(effect) for heading in own for effect in meanings[heading]}
        return frozenset(effect for _, effect in text.effects() if base(effect) in coded)

    return [agreed(own, text) if own else frozenset() for own, text in zip(headings, texts, strict=True)]


def _induced(document: Document, drug: Drug) -> list[str]:
    indexing = document.paper.indexing if document.paper else None
    if indexing and set(drug.ingredients) <= set(ingredient_set(indexing.harmful)):
        return list(map(_as_spoken, indexing.induced))
    return []


def _as_spoken(heading: str) -> str:
    """MeSH puts the noun first: "Anemia, Hemolytic" is "hemolytic anemia"."""
    return " ".join(_INDUCED.sub("", " ".join(reversed(heading.lower().split(",")))).split())
