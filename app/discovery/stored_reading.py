"""Read stored documents, each only once per version of the models."""

from collections.abc import Sequence

from app.core.digest import digest
from app.core.document import Document
from app.core.mention import Reading, Text
from app.discovery.annotated import Annotated, wordings
from app.discovery.progress import Progress
from app.discovery.toolkit import Toolkit
from app.store.store import Store


def annotate_stored(
    documents: Sequence[Document], store: Store, toolkit: Toolkit, progress: Progress
) -> list[Annotated]:
    texts = {d.key: toolkit.text(d.text, d.product, d.condition) for d in documents}
    readings = stored_readings(texts, store, toolkit, progress)
    asked = sorted({wording for key, text in texts.items() for wording in wordings(text, readings[key])})
    version = digest(
        toolkit.versions["dictionary"], toolkit.versions["encoder"], toolkit.versions["labelgap"]
    )
    meanings = store.wordings.get_or_make(asked, version, lambda new: toolkit.normaliser.effects(new))
    tie = toolkit.relation.tie
    return [Annotated(text, tie(text, readings[key], meanings), meanings) for key, text in texts.items()]


def stored_readings(
    texts: dict[str, Text], store: Store, toolkit: Toolkit, progress: Progress
) -> dict[str, Reading]:
    """Each batch is stored as it comes, so a run that is killed loses little."""
    version = digest(toolkit.versions["reader"], toolkit.versions["drugs"], toolkit.versions["labelgap"])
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
