"""Open the domain that LABELGAP_DOMAIN names, and let its table of known effects stand in for labels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.label import Label, Section, SectionKind
from labelgap.core.mention import Reading, Text
from labelgap.core.settings import Settings
from labelgap.labels.choice import GIVEN
from labelgap.reading.cue_reader import CueReader
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.run.workers.readers import ReaderPool
from labelgap.store.database.connection import chunks
from labelgap.store.labels import Labels
from labelgap_dictionaries.domains import KNOWN, Domain, KnownEffects, load_domain
from labelgap_dictionaries.tables import DictionaryError, shipped


class CueReaderPool(ReaderPool):
    """Dictionaries read faster than a worker would start."""

    def __init__(self, names: dict[str, str], settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(names, settings)
        self._cue_reader = CueReader(self.finder, vocabulary)

    def read(self, texts: Sequence[Text]) -> Iterator[list[Reading]]:
        return map(self._cue_reader.read, chunks(texts))


def open_domain(settings: Settings) -> Domain | None:
    if not settings.domain:
        return None
    examples = {folder.name: folder for folder in shipped("domains").iterdir()}
    try:
        return load_domain(examples.get(settings.domain) or Path(settings.domain))
    except DictionaryError as error:
        raise BadInput(f"LABELGAP_DOMAIN: {error}") from error


def store_known(domain: Domain, labels: Labels) -> None:
    """A line of the table that has changed is stored as the next version of its subject's label."""
    for subject, known in domain.known.items():
        key, sections = subject.lower(), _sections(known)
        stored = labels.of(key)
        if not stored or stored[-1].label.sections != sections:
            title = f"{subject} in {KNOWN}"
            labels.add(key, Label(title, sections, (key,), set_id=key, version=str(len(stored) + 1)), GIVEN)


def _sections(known: KnownEffects) -> tuple[Section, ...]:
    return (
        Section(SectionKind.ADVERSE_REACTIONS, "Known effects", "\n".join(known.effects)),
        Section(SectionKind.INDICATIONS, "Purposes", "\n".join(known.purposes)),
    )
