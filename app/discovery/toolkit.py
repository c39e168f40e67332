"""The tables and models of one home, pinned together and each loaded when first needed."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.metadata import version
from importlib.resources.abc import Traversable

from app.core.digest import digest
from app.core.errors import BadInput
from app.core.limits import WORD_CHARACTERS
from app.core.mention import Effect, Text
from app.core.settings import Settings
from app.discovery.annotated import Annotated, wordings
from app.discovery.domain import CueReaders, open_domain
from app.discovery.relating import load_relation, relation_version
from app.discovery.relevance import Relevance
from app.discovery.workers import Readers
from app.drugs.catalog import Catalog, load_catalog
from app.drugs.drug_cells import DrugCells
from app.drugs.subjects import Subjects
from app.labels.verdict import Judge
from app.models.network import load_network
from app.models.normaliser import encoder_version, load_normaliser
from app.models.versions import Part, Served, Versions
from app.reading.normaliser import Normaliser
from app.reading.relations import Relation
from app.reading.vocabulary import Vocabulary
from app.sources.authors import CommonNames, common_names
from app.store.database import chunks
from dictionaries.concepts import load_concepts
from dictionaries.domains import Domain
from dictionaries.tables import DictionaryError, shipped

_WORDINGS_A_TASK = 256
_UNBROKEN = re.compile(rf"(?<!\S)\S{{{WORD_CHARACTERS + 1},}}")


class Toolkit:
    def __init__(self, settings: Settings, models: Served | None = None) -> None:
        """`models` are tried in place of those that serve in the home."""
        self._settings = settings
        self._models = models

    @cached_property
    def models(self) -> Served:
        return self._models or Versions(self._settings.home).served()

    @cached_property
    def domain(self) -> Domain | None:
        return open_domain(self._settings)

    @cached_property
    def catalog(self) -> Catalog:
        return Subjects(self.domain) if self.domain else load_catalog(self._settings.home)

    @cached_property
    def drug_cells(self) -> DrugCells:
        return DrugCells(self.catalog)

    @cached_property
    def common_names(self) -> CommonNames:
        return common_names(self._settings.home)

    @property
    def lacks_drug_files(self) -> bool:
        return not (self.domain or self.catalog.imported)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        try:
            return Vocabulary(load_concepts(*self.own_effects), self.domain.cues if self.domain else ())
        except DictionaryError as error:
            raise BadInput(str(error)) from error

    @cached_property
    def readers(self) -> Readers:
        if self.domain:
            return CueReaders(self.catalog.text_names(), self._settings, self.vocabulary)
        return Readers(self.catalog.text_names(), self._settings, self.models.tagger)

    @cached_property
    def normaliser(self) -> Normaliser:
        return load_normaliser(self.vocabulary)

    @cached_property
    def relation(self) -> Relation:
        return load_relation(self._settings, self.vocabulary)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.vocabulary, load_network(self.models.network_file))

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.vocabulary, self.normaliser)

    @cached_property
    def versions(self) -> dict[str, str]:
        folders = (shipped("effects"), shipped("cues"), *self.own_effects)
        texts = sorted(
            f.read_bytes() for folder in folders for f in folder.iterdir() if f.name.endswith(".txt")
        )
        return {
            "labelgap": version("labelgap"),
            "drugs": self.catalog.version,
            # Another domain is read by its dictionaries, so they are its reader.
            "reader": f"cues {digest(*texts)}" if self.domain else self.models.version(Part.TAGGER),
            "relation": relation_version(self._settings),
            "dictionary": digest(*texts),
            "encoder": encoder_version(),
            "network": self.models.version(Part.NETWORK),
        }

    def text(self, text: str, product: str | None, condition: str | None) -> Text:
        if len(text) > WORD_CHARACTERS:
            # Blanked out at its own length, so that offsets hold.
            text = _UNBROKEN.sub(lambda run: " " * len(run[0]), text)
        return Text(text, self.drug_key(product), condition, self.drug_cells.read(product or "").listed)

    def drug_key(self, name: str | None) -> str | None:
        """A name that the tables lack is taken literally."""
        return self.drug_cells.read(name or "").key or None

    def meanings(self, asked: Sequence[str]) -> list[tuple[Effect, ...]]:
        """Each wording's effects. Threads will do, since the time goes to the encoder, outside Python."""
        with ThreadPoolExecutor(self._settings.workers) as threads:
            parts = threads.map(self.normaliser.effects, chunks(asked, _WORDINGS_A_TASK))
            return [effects for part in parts for effects in part]

    def annotate(self, texts: Sequence[Text]) -> list[Annotated]:
        """Read texts without storing anything."""
        readings = [reading for batch in self.readers.read(texts) for reading in batch]
        pairs = list(zip(texts, readings, strict=True))
        asked = sorted({wording for pair in pairs for wording in wordings(*pair)})
        meanings = dict(zip(asked, self.meanings(asked), strict=True))
        return [
            Annotated(text, self.relation.tie(text, reading, meanings), meanings) for text, reading in pairs
        ]

    @property
    def own_effects(self) -> list[Traversable]:
        folder = self._settings.home / "effects"
        return [*(self.domain.effect_folders if self.domain else ()), *([folder] if folder.is_dir() else ())]
