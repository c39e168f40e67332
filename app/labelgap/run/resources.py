"""The drug tables, dictionaries and models of one home."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from importlib.metadata import version
from importlib.resources.abc import Traversable

from labelgap.core.digest import code_version, digest
from labelgap.core.errors import BadInput
from labelgap.core.limits import WORD_CHARACTERS
from labelgap.core.mention import Effect, Text
from labelgap.core.settings import Settings
from labelgap.drugs.catalog import FDA_LISTS, Catalog, load_catalog
from labelgap.drugs.drug_cells import DrugCells
from labelgap.drugs.subjects import Subjects
from labelgap.labels.verdict.closeness import EffectGraph
from labelgap.labels.verdict.judge import Judge
from labelgap.models.endpoint import Endpoint, named_endpoint
from labelgap.models.network import load_network
from labelgap.models.normaliser import encoder_version, load_normaliser
from labelgap.models.second_reader import load_second_reader
from labelgap.models.versions import ModelKind, ModelRepository, ServingModels
from labelgap.reading.annotated import Annotated, wordings
from labelgap.reading.cue_reader import CueReader
from labelgap.reading.effects.coded_terms import CodedTerms
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.relations import AsRead, RelationMethod
from labelgap.reading.relations.cooccurrence import Cooccurrence
from labelgap.reading.second import SecondReader
from labelgap.reading.second.naming import NameChecker
from labelgap.relevance.judgement import Relevance
from labelgap.run.domain import open_domain
from labelgap.run.second_pass import SecondPass
from labelgap.run.workers.readers import ReaderPool
from labelgap.sources.cleaning.authors import CommonNames, common_names
from labelgap.store.database.connection import chunks
from labelgap.store.store import Store
from labelgap_dictionaries.concepts import load_concepts
from labelgap_dictionaries.domains import Domain
from labelgap_dictionaries.tables import DictionaryError, shipped

_WORDINGS_A_TASK = 256
_UNBROKEN = re.compile(rf"(?<!\S)\S{{{WORD_CHARACTERS + 1},}}")


class Resources:
    """Each is loaded when first needed. A run keeps one instance, so nothing changes under it."""

    def __init__(self, settings: Settings, models: ServingModels | None = None) -> None:
        """`models` are tried in place of those that serve in the home."""
        self._settings = settings
        self._models = models
        self._judges: dict[Store | None, Judge] = {}

    @cached_property
    def models(self) -> ServingModels:
        return self._models or ModelRepository(self._settings.home).served()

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
    def missing_drug_lists(self) -> list[str]:
        return [] if self.domain else [name for name in FDA_LISTS if name not in self.catalog.imported]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        try:
            return Vocabulary(load_concepts(*self.own_effects), self.domain.cues if self.domain else ())
        except DictionaryError as error:
            raise BadInput(str(error)) from error

    @cached_property
    def readers(self) -> ReaderPool:
        by_cues = partial(CueReader, vocabulary=self.vocabulary) if self.domain else None
        return ReaderPool(self.catalog.text_names(), self._settings, self.models.tagger, by_cues)

    @cached_property
    def normaliser(self) -> Normaliser:
        return load_normaliser(self.vocabulary)

    @property
    def reads_twice(self) -> bool:
        """The second reader knows only drugs, and would undo the work of another relation method."""
        return not self.domain and self._settings.relation == "reader"

    @cached_property
    def endpoint(self) -> Endpoint | None:
        """The one that serves as second reader, if any."""
        return named_endpoint(self._settings) if self.reads_twice and not self.endpoint_note else None

    @cached_property
    def endpoint_note(self) -> str | None:
        """What to tell the user if the settings name an endpoint that may not serve."""
        named = named_endpoint(self._settings) if self.reads_twice else None
        if named and (obstacle := named.obstacle(self._settings)):
            return f"The language model {named.model} {obstacle}, so labelgap's own second reader is used."
        return None

    def for_run(self, *, offline: bool) -> "Resources":
        """An offline run gets resources that send nothing off this machine."""
        return self._offline if offline and self.endpoint and not self.endpoint.is_local else self

    @cached_property
    def _offline(self) -> "Resources":
        return Resources(self._settings.model_copy(update={"offline": True}), self.models)

    @cached_property
    def second_pass(self) -> SecondPass:
        network = load_second_reader(self.models.second_reader)
        check = NameChecker(self.vocabulary, network.name_chances)
        reader = _endpoint_reader(self.endpoint, self._settings) if self.endpoint else network
        return SecondPass(reader, check, self.vocabulary, self.normaliser, self._settings.workers)

    @cached_property
    def coded_terms(self) -> CodedTerms:
        return CodedTerms(self.vocabulary)

    @cached_property
    def relation(self) -> RelationMethod:
        return load_relation(self._settings, self.vocabulary)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.vocabulary, load_network(self.models.network_file))

    @cached_property
    def effect_graph(self) -> EffectGraph:
        return EffectGraph(self.vocabulary)

    def judge(self, store: Store | None = None) -> Judge:
        """With a store, it keeps parsed labels and verdicts there."""
        if store not in self._judges:
            version = digest(*map(self.versions.get, ("labelgap", "dictionary", "encoder"))) if store else ""
            self._judges[store] = Judge(self.vocabulary, self.normaliser, store, version)
        return self._judges[store]

    @cached_property
    def versions(self) -> dict[str, str]:
        """What a result depends on besides documents and labels. Caches and runs are stored under these."""
        folders = (shipped("effects"), shipped("cues"), *self.own_effects)
        texts = sorted(
            f.read_bytes() for folder in folders for f in folder.iterdir() if f.name.endswith(".txt")
        )
        second = self.endpoint.version if self.endpoint else self.models.version(ModelKind.SECOND_READER)
        return {
            "labelgap": f"{version('labelgap')}+{code_version()}",
            "drugs": self.catalog.version,
            # Another domain is read by its dictionaries, so they are its reader.
            "reader": f"cues {digest(*texts)}" if self.domain else self.models.version(ModelKind.TAGGER),
            "second_reader": second if self.reads_twice else "none",
            "relation": relation_version(self._settings),
            "dictionary": digest(*texts),
            "encoder": encoder_version(),
            "network": self.models.version(ModelKind.NETWORK),
        }

    def text(self, text: str, product: str | None, condition: str | None) -> Text:
        """What the readers are given for a text, its drug column and its condition column."""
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
        """Take texts through the first reader, without storing anything."""
        readings = [reading for batch in self.readers.read(texts) for reading in batch]
        pairs = list(zip(texts, readings, strict=True))
        asked = sorted({wording for pair in pairs for wording in wordings(*pair)})
        meanings = dict(zip(asked, self.meanings(asked), strict=True))
        return [
            Annotated(text, self.relation.tie(text, reading, meanings), meanings) for text, reading in pairs
        ]

    def checked(self, asked: Sequence[tuple[Annotated, str]]) -> list[Annotated]:
        """Each text as seen from its drug, after the second reader. Nothing is stored."""
        seen = [(annotated.about(drug), drug) for annotated, drug in asked]
        revisions = self.second_pass.revisions(seen) if seen and self.reads_twice else [None] * len(seen)
        return [text.revised(*new) if new else text for (text, _), new in zip(seen, revisions, strict=True)]

    @property
    def own_effects(self) -> list[Traversable]:
        folder = self._settings.home / "effects"
        return [*(self.domain.effect_folders if self.domain else ()), *([folder] if folder.is_dir() else ())]


def _endpoint_reader(endpoint: Endpoint, settings: Settings) -> SecondReader:
    # Imported here because the HTTP client is slow to import.
    from labelgap.run.endpoint_reader import EndpointReader

    return EndpointReader(endpoint, settings)


def load_relation(settings: Settings, vocabulary: Vocabulary) -> RelationMethod:
    if settings.relation != "kernel":
        return AsRead() if settings.relation == "reader" else Cooccurrence()
    from labelgap.models.kernel import load_classifier, load_path_finder
    from labelgap.reading.relations.liu_chen import LiuChen, SemanticFilter
    from labelgap.sources.faers.kernel_terms import load_faers

    semantic_filter = SemanticFilter(load_faers(settings.home), vocabulary)
    return LiuChen(load_path_finder(), load_classifier(), semantic_filter)


def relation_version(settings: Settings) -> str:
    if settings.relation != "kernel":
        return settings.relation
    from labelgap.models.kernel import kernel_version
    from labelgap.sources.faers.kernel_terms import terms_file

    file = terms_file(settings.home)
    return f"kernel-{digest(kernel_version(), file.exists() and file.read_bytes())}"
