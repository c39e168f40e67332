"""Read and assess stored documents. Each result is stored, and made again only when the models change."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace

import numpy as np

from labelgap.core.digest import digest
from labelgap.core.document import Document, Kind
from labelgap.core.mention import Effect, Reading, Text
from labelgap.core.progress import Progress
from labelgap.core.same_paper import is_paper_key
from labelgap.findings.claims import Assessment
from labelgap.reading.annotated import Annotated, wordings
from labelgap.reading.effects.encoder import Vectors, as_codes, as_vectors
from labelgap.relevance.focus import LONG_PAGE, worth_reading
from labelgap.relevance.passages import best_passage
from labelgap.run.resources import Resources
from labelgap.run.second_pass import Revision, SettledReviews
from labelgap.store.database.connection import chunks
from labelgap.store.store import Store

_TEXTS_A_BATCH, _TEXTS_AN_ENDPOINT_BATCH = 200, 24


def annotate_stored(
    documents: Sequence[Document],
    store: Store,
    resources: Resources,
    progress: Progress,
    drug: str | None = None,
) -> list[Annotated]:
    """With a drug's key, long web pages are read only where they can bear on that drug."""
    texts = texts_of(documents, resources, drug)
    readings = stored_readings(texts, store, resources, progress)
    meanings = stored_meanings(((text, readings[key]) for key, text in texts.items()), store, resources)
    tie = resources.relation.tie
    return [Annotated(text, tie(text, readings[key], meanings), meanings) for key, text in texts.items()]


def texts_of(documents: Iterable[Document], resources: Resources, drug: str | None = None) -> dict[str, Text]:
    texts = {}
    for document in documents:
        text = resources.text(document.text, document.product, document.condition)
        if drug and is_read_in_part(document, resources):
            names = resources.readers.finder.find(text.text)
            text = replace(text, focus=worth_reading(text.text, drug, names, resources.vocabulary))
        texts[document.key] = text
    return texts


def is_read_in_part(document: Document, resources: Resources) -> bool:
    """Another domain's reader is quick enough to read everything."""
    is_long_page = document.kind is Kind.PAGE and len(document.text) > LONG_PAGE
    return is_long_page and not (document.product or resources.domain)


def readings_version(resources: Resources) -> str:
    return digest(resources.versions["reader"], resources.versions["drugs"], resources.versions["labelgap"])


class ReadingCache:
    """Readings by document key. That of a text with a focus is stored apart, since each drug has its own."""

    def __init__(self, store: Store, resources: Resources) -> None:
        self._whole, self._partial = store.readings, store.cache("partial reading", Reading)
        self._documents, self._resources = store.documents, resources
        self._version = readings_version(resources)

    def get(self, texts: Mapping[str, Text]) -> dict[str, Reading]:
        partial = {_partial_key(key, text): key for key, text in texts.items() if text.focus}
        found = self._whole.get([key for key, text in texts.items() if not text.focus], self._version)
        return found | {
            partial[own]: read for own, read in self._partial.get(list(partial), self._version).items()
        }

    def put(self, readings: Mapping[str, Reading], texts: Mapping[str, Text]) -> None:
        whole = {key: read for key, read in readings.items() if not texts[key].focus}
        # Another search or an import may have added to a paper while it was being read.
        papers = self._documents.get(list(filter(is_paper_key, whole))).values()
        for key, now in texts_of(papers, self._resources).items():
            if now.text != texts[key].text:
                del whole[key]
        self._whole.put(whole, self._version)
        partial = {_partial_key(key, texts[key]): read for key, read in readings.items() if texts[key].focus}
        self._partial.put(partial, self._version)


def _partial_key(key: str, text: Text) -> str:
    return digest(key, *astuple(text))


def stored_readings(
    texts: dict[str, Text], store: Store, resources: Resources, progress: Progress
) -> dict[str, Reading]:
    """Each batch is stored as it comes, so a run that is killed loses little."""
    cache = ReadingCache(store, resources)
    readings = cache.get(texts)
    unread = [key for key in texts if key not in readings]
    progress("reading", len(readings), len(texts))
    keys = iter(unread)
    for batch in resources.readers.read([texts[key] for key in unread]) if unread else ():
        fresh = {next(keys): reading for reading in batch}
        cache.put(fresh, texts)
        readings |= fresh
        progress("reading", len(readings), len(texts))
    return readings


def stored_meanings(
    read: Iterable[tuple[Text, Reading]], store: Store, resources: Resources
) -> dict[str, tuple[Effect, ...]]:
    asked = sorted({wording for text, reading in read for wording in wordings(text, reading)})
    version = digest(
        resources.versions["dictionary"], resources.versions["encoder"], resources.versions["labelgap"]
    )
    return store.wordings.get_or_make(asked, version, resources.meanings)


def check_stored(
    texts: Sequence[Annotated],
    drug: str,
    store: Store,
    resources: Resources,
    progress: Progress,
    settled: SettledReviews | None = None,
) -> list[Annotated]:
    """The texts as seen from the drug, after the second reader. A run that is killed loses one batch."""
    seen = [annotated.about(drug) for annotated in texts]
    if not resources.reads_twice:
        return seen
    # An endpoint's answers are slow and may cost money: they are stored sooner, and kept apart.
    kind, size = (
        ("endpoint", _TEXTS_AN_ENDPOINT_BATCH) if resources.endpoint else ("revision", _TEXTS_A_BATCH)
    )
    cache = store.cache(kind, list[Revision])
    version = digest(resources.versions | {"network": None})
    keys = [digest(drug, *astuple(a.text), settled and settled.key(a)) for a in seen]
    known = cache.get(keys, version)
    unchecked = {key: annotated for key, annotated in zip(keys, seen, strict=True) if key not in known}
    for number, batch in enumerate(chunks(list(unchecked), size)):
        progress("checking", number * size, len(unchecked))
        revisions = resources.second_pass.revisions([(unchecked[key], drug) for key in batch], settled)
        fresh = {key: [new] if new else [] for key, new in zip(batch, revisions, strict=True)}
        cache.put(fresh, version)
        known |= fresh
    progress("checking", len(unchecked), len(unchecked))
    return [a.revised(*known[key][0]) if known[key] else a for key, a in zip(keys, seen, strict=True)]


def stored_assessments(
    texts: Sequence[Annotated], drug: str, store: Store, resources: Resources
) -> list[Assessment]:
    keyed = [(digest(drug, *astuple(a.text), any(m.answer for m in a.reading.mentions)), a) for a in texts]
    by_key = dict(keyed)
    assessments = store.cache("assessment", Assessment).get_or_make(
        list(by_key),
        digest(resources.versions),
        lambda keys: _assess([by_key[k] for k in keys], drug, resources),
    )
    return [assessments[key] for key, _ in keyed]


def stored_vectors(wordings: list[str], store: Store, resources: Resources) -> Vectors:
    by_key = {digest(wording): wording for wording in wordings}
    codes = store.cache("vector", bytes).get_or_make(
        list(by_key),
        digest(resources.versions["encoder"], resources.versions["labelgap"]),
        lambda keys: list(
            map(b64encode, as_codes(resources.normaliser.vectors([by_key[key] for key in keys])))
        ),
    )
    return as_vectors(np.stack([np.frombuffer(b64decode(codes[digest(w)]), np.int8) for w in wordings]))


def _assess(texts: Sequence[Annotated], drug: str, resources: Resources) -> list[Assessment]:
    judgements = resources.relevance.judge([(annotated, drug) for annotated in texts])
    return [
        Assessment(judgement, best_passage(annotated, drug))
        for annotated, judgement in zip(texts, judgements, strict=True)
    ]
