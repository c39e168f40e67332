"""The stored labels: adding them, keeping them current and choosing those to consult."""

import asyncio
import datetime
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from labelgap.core.digest import digest
from labelgap.core.drug import Drug, drug_key
from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Label, Section
from labelgap.core.settings import Settings
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import normal_route
from labelgap.drugs.ingredients import biologic_family
from labelgap.drugs.name_table import Product
from labelgap.labels import choice
from labelgap.labels.brands import new_product, own_labels, product_notes
from labelgap.labels.choice import CUT_SHORT, GIVEN, IMPORTED, ConsultedLabels, cautions, ranked
from labelgap.labels.formats.outline import UNTITLED, in_highlights
from labelgap.labels.formats.truncation import is_cut
from labelgap.labels.references import referenced_drugs
from labelgap.store.labels import Answer, Labels, StoredLabel

if TYPE_CHECKING:
    from labelgap.sources.net.http import HttpClient

_DAY_SECONDS = 86_400
# A watch checks labels sooner than a search does.
_USUAL_DAYS: float = Settings.model_fields["label_days"].default
_REFUSALS_PER_FILE = 10
_HISTORY = "dailymed history"


@dataclass(slots=True)
class LabelImport:
    added: int = 0
    known: int = 0
    refused: list[str] = field(default_factory=list)
    # What is wrong with labels that were stored all the same.
    notes: list[str] = field(default_factory=list)
    # The products on these labels that the drug tables lack.
    new_products: list[Product] = field(default_factory=list)


class _Ranking(NamedTuple):
    """A drug's labels without their text, so that hundreds of them take little memory."""

    stored: list[StoredLabel]
    # The newest version of each, best first.
    current: list[StoredLabel]

    @classmethod
    def of(cls, stored: list[StoredLabel], current: list[StoredLabel]) -> "_Ranking":
        bare = {item.id: replace(item, label=_without_text(item.label)) for item in stored}
        return cls(list(bare.values()), [bare[item.id] for item in current])


class LabelRepository:
    def __init__(self, labels: Labels, catalog: Catalog) -> None:
        self._labels = labels
        self._catalog = catalog

    def add_for(self, drug: Drug, path: Path) -> None:
        """Stores a file as the drug's leading label. Raises BadInput if it is not this drug's label."""
        from labelgap.labels.providers.files import read_labels

        found = list(read_labels(path, self._catalog, drug))
        if any(label.assumed for label in found):
            raise BadInput(
                f"{path}: Nothing in it says that it is a label for {drug.name}. Give that drug's own label. "
                f'If this is it, say so with `labelgap import labels FILE --drug "{drug.name}"`.'
            )
        for label in found:
            self._labels.add(drug.key, label, GIVEN if len(found) == 1 else IMPORTED)

    def add_files(self, paths: Iterable[Path], drug: Drug | None = None) -> LabelImport:
        """Stores the labels in these files and folders. A bad file or record spoils no other."""
        from labelgap.sources.files.documents import files_in

        result = LabelImport()
        for path in paths:
            try:
                for file in files_in(path):
                    refused = self._add_file(file, drug, result)
                    result.refused += _shortened(refused, file)
            except BadInput as error:
                result.refused.append(str(error))
        return result

    def add_version(self, key: str, label: Label) -> int | None:
        """Stores a version from a label's history, and returns its id."""
        self._labels.add(key, label, _HISTORY)
        return self._labels.id_of(key, label)

    def consult(self, drug: Drug, route: str | None = None) -> ConsultedLabels:
        """The stored labels to draw this drug's verdicts from, with notes on what they may lack."""
        routes = (normal_route(route) or route,) if route else drug.routes
        (stored, current), read = self._covering(drug.key, drug, routes)
        labels = self._load(read)
        notes = [*cautions(current, routes, datetime.date.today()), *product_notes(drug, stored, labels)]
        borrowed = []
        for other in self._other_drugs(drug, labels):
            if best := self._best(other.key, routes or labels[0].routes):
                borrowed.append(best)
            else:
                notes.append(_missing_note(other, drug))
        return ConsultedLabels(tuple(labels), tuple(borrowed), tuple(notes))

    def listing(self, key: str, drug: Drug | None = None) -> list[tuple[StoredLabel, bool]]:
        """Every label under a drug key, without its text, and whether it is consulted. Those come first."""
        drug = drug or self._catalog.lookup(key) or Drug(key, tuple(key.split(" + ")))
        (stored, current), read = self._covering(key, drug, drug.routes)
        unread = [(item, False) for item in stored if item.id not in read]
        return [(item, True) for item in current if item.id in read] + unread

    def get(self, label_id: int) -> StoredLabel:
        """Raises BadInput if no label has this id."""
        if item := self._labels.get(label_id):
            return _with_cut_mark(item)
        raise BadInput(f"No stored label has the id {label_id}. `labelgap label list` shows them.")

    def class_mates(self, drug: Drug) -> dict[str, ConsultedLabels]:
        """The best stored label of each other drug that shares a class with this one."""
        best = {key: self._best(key, drug.routes) for key in self._class_keys(drug)}
        return {key: ConsultedLabels.of([label]) for key, label in best.items() if label}

    def version(self, drug: Drug) -> str:
        """Changes when `consult` or `class_mates` may give something else."""
        (stored, current), others = self._sources(drug)
        return digest(
            # In order, because giving a stored label again adds no row, but makes it lead.
            [item.id for item in current],
            bool(stored),
            self._labels.stamp([*(other.key for other in others), *self._class_keys(drug)]),
            list(cautions(current, (), datetime.date.today())),
        )

    async def refresh(self, network: "HttpClient", drug: Drug) -> None:
        """Fetches the labels that `consult` reads, unless they are fresh. Raises ServiceError."""
        await self._refresh(network, drug)
        for other in (await asyncio.to_thread(self._sources, drug))[1]:
            try:
                await self._refresh(network, other)
            except ServiceError as error:
                raise ServiceError(f"For {other.key}, whose label is also consulted, {error}") from error

    async def _refresh(self, network: "HttpClient", drug: Drug) -> None:
        """Fetches one drug's labels again, unless that was done recently."""
        stored = own_labels((await asyncio.to_thread(self._sources, drug))[0].stored, drug)
        fresh_since = time.time() - network.settings.label_days * _DAY_SECONDS
        if not any(_shows_freshness(item) and item.checked > fresh_since for item in stored):
            from labelgap.labels.providers.online import fetch_labels

            service, fetched, failure = await fetch_labels(network, drug, self._catalog)
            # Labels from a fetch that broke off are used, but as if due, so that the next run asks again.
            checked = min(fresh_since, time.time() - _USUAL_DAYS * _DAY_SECONDS) if failure else None
            for label in fetched:
                await asyncio.to_thread(self._labels.add, drug.key, label, service, checked)
            if failure:
                raise ServiceError(failure)

    def _add_file(self, file: Path, drug: Drug | None, result: LabelImport) -> list[str]:
        """Counts the file's labels in `result`, and gives the reasons for those that it refused."""
        from labelgap.labels.providers.files import read_each

        refused = []
        try:
            for found in read_each(file, self._catalog, drug):
                if isinstance(found, BadInput):
                    refused.append(str(found))
                elif not found.ingredients:
                    refused.append(f"{file}: Nothing in {found.title!r} tells its drug. Name it with --drug.")
                else:
                    self._add(found, GIVEN if drug else IMPORTED, file, result)
        except BadInput as error:
            refused.insert(0, str(error))
        return refused

    def _add(self, label: Label, origin: str, file: Path, result: LabelImport) -> None:
        is_new = self._labels.add(drug_key(label.ingredients), label, origin)
        result.added += is_new
        result.known += not is_new
        if label.cut:
            result.notes.append(f"{file}: {CUT_SHORT}")
        if label.assumed:
            result.notes.append(
                f"{file}: It names no drug, so it is read only while no label that does is stored."
            )
        if product := new_product(label, self._catalog):
            result.new_products.append(product)

    def _covering(self, key: str, drug: Drug, routes: tuple[str, ...]) -> tuple[_Ranking, list[int]]:
        """The drug's labels, and the ids of those that are consulted."""

        def cover(stored: list[StoredLabel]) -> tuple[_Ranking, list[int]]:
            current = ranked(own_labels(stored, drug), routes)
            read = choice.covering_labels([item.label for item in current])
            return _Ranking.of(stored, current), [label.id for label in read if label.id]

        return self._remembered(key, ("covering", drug.product, routes), cover)

    def _sources(self, drug: Drug) -> tuple[_Ranking, list[Drug]]:
        """The drug's labels, and every drug whose label may be read beside them."""

        def find(stored: list[StoredLabel]) -> tuple[_Ranking, list[Drug]]:
            current = ranked(own_labels(stored, drug))
            return _Ranking.of(stored, current), self._other_drugs(drug, [item.label for item in current])

        return self._remembered(drug.key, ("sources", drug, self._catalog.version), find)

    def _remembered(
        self, key: str, question: Hashable, work: Callable[[list[StoredLabel]], Answer]
    ) -> Answer:
        return self._labels.remembered(key, question, lambda stored: work(list(map(_with_cut_mark, stored))))

    def _load(self, ids: Iterable[int]) -> list[Label]:
        """Leaves out any that has just been removed."""
        return [_with_cut_mark(item).label for item in map(self._labels.get, ids) if item]

    def _other_drugs(self, drug: Drug, labels: Sequence[Label]) -> list[Drug]:
        """The drugs whose labels are read beside these: a combination's parts, and those referred to."""
        if not labels:
            return []
        parts = [self._catalog.lookup(name) or Drug(name, (name,)) for name in drug.ingredients]
        others = (parts if len(parts) > 1 else []) + referenced_drugs(labels, drug, self._catalog)
        # The best label of "hepatitis b vaccine" is some other product's.
        return [other for other in others if not biologic_family(other.key)]

    def _best(self, key: str, routes: tuple[str, ...]) -> Label | None:
        ids = self._remembered(
            key, ("best", routes), lambda stored: [i.id for i in ranked(stored, routes)[:1]]
        )
        return next(iter(self._load(ids)), None)

    def _class_keys(self, drug: Drug) -> list[str]:
        """The single-ingredient drugs of the same class. A combination has other classes' effects too."""
        singles = (key for key in self._labels.drugs() if " + " not in key and key not in drug.ingredients)
        return [key for key in singles if not _classes(self._catalog, key).isdisjoint(drug.classes)]


def _without_text(label: Label) -> Label:
    """One empty section of each kind stays, which tells what sort of label it is."""
    kinds = dict.fromkeys(section.kind for section in label.sections)
    return replace(label, sections=tuple(Section(kind, "", "") for kind in kinds))


def _shows_freshness(item: StoredLabel) -> bool:
    """One version from a label's history says nothing of the drug's other labels."""
    return choice.is_fetched(item) and item.origin != _HISTORY


def _with_cut_mark(item: StoredLabel) -> StoredLabel:
    """Marks a text label as cut short if it is. An earlier release stored them without checking."""
    label = item.label
    is_text = not (label.set_id or label.date) and (
        label.sections[0].title == UNTITLED or in_highlights(label.sections[-1])
    )
    return replace(item, label=replace(label, cut=True)) if is_text and is_cut(label.sections) else item


@lru_cache(maxsize=20_000)
def _classes(catalog: Catalog, key: str) -> frozenset[str]:
    drug = catalog.lookup(key)
    return frozenset(drug.classes if drug else ())


def _missing_note(other: Drug, drug: Drug) -> str:
    if other.key in drug.ingredients:
        return f"No label of {other.key} alone is stored, so only the combination's label speaks for it."
    return (
        f"The label refers to that of {other.key} for more adverse reactions, and none is stored, so an "
        "unlisted effect may be listed there. Run online, or load it with `labelgap import labels`."
    )


def _shortened(refused: list[str], file: Path) -> list[str]:
    """The first few refusals and a count of the rest, since a bulk file can have thousands."""
    more = len(refused) - _REFUSALS_PER_FILE
    rest = [f"{file}: {more:,} more records were refused."] if more > 0 else []
    return refused[:_REFUSALS_PER_FILE] + rest
