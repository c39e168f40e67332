"""Is this event on the label? For `labelgap check`."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from labelgap.core import limits
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.core.settings import Settings
from labelgap.labels.choice import Consulted, given
from labelgap.labels.products import unknown_name_notes
from labelgap.labels.providers.files import read_labels
from labelgap.labels.repository import LabelRepository
from labelgap.run.domain import store_known
from labelgap.run.resources import Resources
from labelgap.sources.cleaning.text import clean, without_tags
from labelgap.sources.files import BadRow, table_rows
from labelgap.store.store import Store

COLUMNS = {
    "term": ("term", "event", "effect", "side effect", "adverse event", "reaction"),
    "drug": ("drug", "drug name", "product", "medication"),
    "label": ("label", "label path", "label file"),
}

_EMPTY_TERM: dict[str, Any] = {"status": None, "label_match": None, "reason": "The term is empty."}
_UNREADABLE_TERM: dict[str, Any] = {
    "status": None,
    "effects": [],
    "reason": "This term cannot be checked: it is not English or medical wording that labelgap can read. "
    "Write it out in English, or check its spelling.",
    "graver": False,
    "label_match": None,
    "label_nearest": None,
}


@dataclass(frozen=True, slots=True)
class TermToCheck:
    term: str
    drug: str | None = None
    label: Path | None = None
    # Why the row that held this question cannot be answered.
    error: str | None = None


def read_terms(table: Path, default_label: Path | None) -> list[TermToCheck]:
    """One for each row, good or bad. A label's path counts from the table's folder, or else from here."""
    questions = []
    for row in table_rows(table, COLUMNS, required=["term"]):
        if isinstance(row, BadRow):
            questions.append(TermToCheck("", error=str(row)))
            continue
        drug, path = row.text("drug").strip() or None, row.text("label").strip()
        label = (
            (table.parent / path if (table.parent / path).exists() else Path(path)) if path else default_label
        )
        error = (
            None if drug or label else f"{row.file}, row {row.number}: it names neither a drug nor a label."
        )
        questions.append(TermToCheck(row.text("term"), drug, label, error))
    return questions


class Checker:
    def __init__(self, settings: Settings, offline: bool) -> None:
        self._settings = settings
        self._offline = offline or settings.offline or bool(settings.domain)
        self._resources = Resources(settings)

    def answers(self, questions: Sequence[TermToCheck]) -> list[dict[str, Any]]:
        """In the order asked. A question that cannot be answered has an `error`, and spoils no other."""
        places: dict[tuple[str | None, Path | None, str | None], list[int]] = defaultdict(list)
        for place, question in enumerate(questions):
            places[question.drug, question.label, question.error or _too_long(question.term)].append(place)
        answers: dict[int, dict[str, Any]] = {}
        for (drug, label, error), group in places.items():
            terms = [questions[place].term for place in group]
            try:
                found = [_failure(error)] * len(terms) if error else self.check(drug, label, terms)
            except BadInput as refusal:
                found = [_failure(str(refusal))] * len(terms)
            answers.update(zip(group, found, strict=True))
        return [{"term": q.term, "drug": q.drug} | answers[place] for place, q in enumerate(questions)]

    def check(self, name: str | None, label: Path | None, terms: Sequence[str]) -> list[dict[str, Any]]:
        consulted, notes = self._consult(name, label)
        asked = [term for term in dict.fromkeys(terms) if term.strip()]
        cleaned = [clean(without_tags(term)) or term for term in asked]
        judge, noted = self._resources.judge, {"notes": [*notes, *consulted.notes]}
        checked = zip(asked, cleaned, judge.check(consulted, cleaned), strict=True)
        answers = {
            term: _answer(effects, judge.understood(consulted, wording, effects, verdict)) | noted
            for term, wording, (effects, verdict) in checked
        }
        return [answers.get(term, _EMPTY_TERM) for term in terms]

    def _consult(self, name: str | None, label: Path | None) -> tuple[Consulted, list[str]]:
        catalog = self._resources.catalog
        if label:
            # A label is enough, even for a drug that the tables lack.
            named = catalog.lookup(name or "")
            labels = list(read_labels(label, catalog, named))
            doubts = list(unknown_name_notes(name, labels)) if name and not named else []
            return given(labels, named.routes if named else ()), doubts
        drug = catalog.resolve(name or "")
        notes = [] if self._offline else asyncio.run(self._refresh(drug))
        return self._repository.consult(drug), notes

    async def _refresh(self, drug: Drug) -> list[str]:
        from labelgap.sources.net.http import HttpClient

        try:
            async with HttpClient(self._settings) as network:
                await self._repository.refresh(network, drug)
        except ServiceError as error:
            return [f"The current label could not be fetched: {error}"]
        return []

    @cached_property
    def _repository(self) -> LabelRepository:
        labels = Store(self._settings).labels
        if self._resources.domain:
            store_known(self._resources.domain, labels)
        return LabelRepository(labels, self._resources.catalog)


def _too_long(term: str) -> str | None:
    limit = limits.TERM_CHARACTERS
    return f"A term has at most {limit:,} characters." if len(term) > limit else None


def _answer(effects: Sequence[Effect], verdict: Verdict | None) -> dict[str, Any]:
    if verdict is None:
        return _UNREADABLE_TERM
    return {
        "status": verdict.status,
        "effects": [effect.name for effect in effects],
        "reason": verdict.reason,
        "graver": verdict.graver,
        "label_match": verdict.match and asdict(verdict.match),
        "label_nearest": verdict.nearest and asdict(verdict.nearest),
    }


def _failure(error: str) -> dict[str, Any]:
    return {"status": Status.NO_LABEL, "label_match": None, "reason": error, "error": error}
