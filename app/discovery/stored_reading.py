"""Read stored documents, each only once per version of the models."""

from collections.abc import Iterable, Sequence

from app.core.digest import digest
from app.core.document import Document
from app.core.mention import Effect, Reading, Text
from app.discovery.annotated import Annotated, wordings
from app.discovery.progress import Progress
from app.discovery.toolkit import Toolkit
from app.store.store import Store


def annotate_stored(
    documents: Sequence[Document], store: Store, toolkit: Toolkit, progress: Progress
) -> list[Annotated]:
    texts = texts_of(documents, toolkit)
    readings = stored_readings(texts, store, toolkit, progress)
    meanings = stored_meanings(((text, readings[key]) for key, text in texts.items()), store, toolkit)
    tie = toolkit.relation.tie
    return [Annotated(text, tie(text, readings[key], meanings), meanings) for key, text in texts.items()]


def texts_of(documents: Iterable[Document], toolkit: Toolkit) -> dict[str, Text]:
    return {d.key: toolkit.text(d.text, d.product, d.condition) for d in documents}


def readings_version(toolkit: Toolkit) -> str:
    return digest(toolkit.versions["reader"], toolkit.versions["drugs"], toolkit.versions["labelgap"])


def stored_readings(
    texts: dict[str, Text], store: Store, toolkit: Toolkit, progress: Progress
) -> dict[str, Reading]:
    """Each batch is stored as it comes, so a run that is killed loses little."""
    version = readings_version(toolkit)
    readings = store.readings.get(list(texts), version)
    unread = [key for key in texts if key not in readings]
    progress("reading", len(readings), len(texts))
    keys = iter(unread)
    for batch in toolkit.readers.read([texts[key] for key in unread]) if unread else ():
        fresh = {next(keys): reading for reading in batch}
        store.readings.put(fresh, version)
        readings |= fresh
        progress("reading", len(readings), len(texts))
    return readings


def stored_meanings(
    read: Iterable[tuple[Text, Reading]], store: Store, toolkit: Toolkit
) -> dict[str, tuple[Effect, ...]]:
    asked = sorted({wording for text, reading in read for wording in wordings(text, reading)})
    version = digest(
        toolkit.versions["dictionary"], toolkit.versions["encoder"], toolkit.versions["labelgap"]
    )
    return store.wordings.get_or_make(asked, version, toolkit.meanings)
