"""Read stored documents, each only once per version of the models."""

from collections.abc import Iterable, Sequence

from labelgap.core.digest import digest
from labelgap.core.document import Document
from labelgap.core.mention import Effect, Reading, Text
from labelgap.core.progress import Progress
from labelgap.reading.annotated import Annotated, wordings
from labelgap.run.resources import Resources
from labelgap.store.store import Store


def annotate_stored(
    documents: Sequence[Document], store: Store, resources: Resources, progress: Progress
) -> list[Annotated]:
    texts = texts_of(documents, resources)
    readings = stored_readings(texts, store, resources, progress)
    meanings = stored_meanings(((text, readings[key]) for key, text in texts.items()), store, resources)
    tie = resources.relation.tie
    return [Annotated(text, tie(text, readings[key], meanings), meanings) for key, text in texts.items()]


def texts_of(documents: Iterable[Document], resources: Resources) -> dict[str, Text]:
    return {d.key: resources.text(d.text, d.product, d.condition) for d in documents}


def readings_version(resources: Resources) -> str:
    return digest(resources.versions["reader"], resources.versions["drugs"], resources.versions["labelgap"])


def stored_readings(
    texts: dict[str, Text], store: Store, resources: Resources, progress: Progress
) -> dict[str, Reading]:
    """Each batch is stored as it comes, so a run that is killed loses little."""
    version = readings_version(resources)
    readings = store.readings.get(list(texts), version)
    unread = [key for key in texts if key not in readings]
    progress("reading", len(readings), len(texts))
    keys = iter(unread)
    for batch in resources.readers.read([texts[key] for key in unread]) if unread else ():
        fresh = {next(keys): reading for reading in batch}
        store.readings.put(fresh, version)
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
