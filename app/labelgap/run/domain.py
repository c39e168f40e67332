"""Open the domain that LABELGAP_DOMAIN names, and let its table of known effects stand in for labels."""

from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.label import Label, Section, SectionKind
from labelgap.core.settings import Settings
from labelgap.labels.choice import GIVEN
from labelgap.store.labels import Labels
from labelgap_dictionaries.domains import KNOWN, Domain, KnownEffects, load_domain
from labelgap_dictionaries.tables import DictionaryError, shipped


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
