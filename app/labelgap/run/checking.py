"""Say whether terms are on a drug's label, for `check`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from labelgap.core import limits
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, LimitExceeded, ServiceError
from labelgap.core.label import Quote, Status, Verdict
from labelgap.core.mention import Effect
from labelgap.findings.tables import FlatRow
from labelgap.labels.brands import unknown_name_notes
from labelgap.labels.choice import ConsultedLabels, given
from labelgap.labels.providers.files import read_labels
from labelgap.run.workers.executors import run_to_end
from labelgap.run.workspace import Workspace
from labelgap.sources.cleaning.text import clean, without_tags
from labelgap.sources.files import BadRow, table_rows

COLUMNS = {
    "term": ("term", "event", "effect", "side effect", "adverse event", "reaction"),
    "drug": ("drug", "drug name", "product", "medication"),
    "label": ("label", "label path", "label file"),
}

_UNREADABLE = (
    "This term cannot be checked: it is not English or medical wording that labelgap can read. "
    "Write it out in English, or check its spelling."
)


class CheckedTerm(BaseModel):
    """What a drug's label says about one term."""

    term: str
    drug: str | None
    status: Status | None = Field(default=None, description="Null for a term that is empty or unreadable.")
    effects: list[str] = Field(default=[], description="What the term was taken to mean.")
    reason: str
    graver: bool = False
    label_match: Quote | None = None
    label_nearest: Quote | None = None
    notes: list[str] = Field(default=[], description="What limits this answer, such as an old label.")
    error: str | None = Field(default=None, description="Why a row of a batch could not be answered.")

    def rows(self) -> list[FlatRow]:
        quote = self.label_match
        row = self.model_dump(mode="json", include={"term", "drug", "status", "reason"})
        return [row | {"label": quote and quote.text, "section": quote and quote.section}]


@dataclass(frozen=True, slots=True)
class TermToCheck:
    term: str
    drug: str | None = None
    label: Path | None = None
    # Why its row cannot be answered.
    error: str | None = None


def read_terms(table: Path, default_label: Path | None) -> list[TermToCheck]:
    """One for each row, good or bad. A label's path counts from the table's folder, or else from here."""
    batch = []
    for row in table_rows(table, COLUMNS, required=["term"]):
        if isinstance(row, BadRow):
            batch.append(TermToCheck("", error=str(row)))
            continue
        drug, path = row.text("drug").strip() or None, row.text("label").strip()
        label = (
            (table.parent / path if (table.parent / path).exists() else Path(path)) if path else default_label
        )
        error = (
            None if drug or label else f"{row.file}, row {row.number}: it names neither a drug nor a label."
        )
        batch.append(TermToCheck(row.text("term"), drug, label, error))
    return batch


class Checker:
    """Checks terms against a label file, or against a drug's label: fetched, unless `offline`."""

    def __init__(self, workspace: Workspace, offline: bool) -> None:
        self._workspace = workspace
        self._settings = workspace.settings
        self._offline = offline or self._settings.offline or bool(self._settings.domain)
        self._resources = workspace.resources()

    def check_batch(self, batch: Sequence[TermToCheck]) -> list[CheckedTerm]:
        """In the order asked. A row that cannot be answered has an `error`, and spoils no other."""
        places: dict[tuple[str | None, Path | None, str | None], list[int]] = defaultdict(list)
        for place, asked in enumerate(batch):
            places[asked.drug, asked.label, asked.error or _too_long(asked.term)].append(place)
        answers: dict[int, CheckedTerm] = {}
        for (drug, label, error), group in places.items():
            terms = [batch[place].term for place in group]
            try:
                found = _failures(drug, terms, error) if error else self.check(drug, label, terms)
            except BadInput as refusal:
                found = _failures(drug, terms, str(refusal))
            answers.update(zip(group, found, strict=True))
        return [answers[place] for place in range(len(batch))]

    def check(self, name: str | None, label: Path | None, terms: Sequence[str]) -> list[CheckedTerm]:
        """One answer for each term. Raises BadInput for an unknown name, a bad file or too long a term."""
        if too_long := next(filter(None, map(_too_long, terms)), None):
            raise LimitExceeded(too_long)
        consulted, notes = self._consult(name, label)
        asked = [term for term in dict.fromkeys(terms) if term.strip()]
        cleaned = [clean(without_tags(term)) or term for term in asked]
        # A label file is checked without opening the home.
        judge = self._resources.judge(None if label else self._workspace.store)
        noted = {"notes": [*notes, *consulted.notes]}
        answers = {
            term: _answer(effects, verdict if readable else None) | noted
            for term, (effects, verdict, readable) in zip(asked, judge.check(consulted, cleaned), strict=True)
        }
        empty = {"reason": "The term is empty."}
        return [CheckedTerm(term=term, drug=name, **answers.get(term, empty)) for term in terms]

    def _consult(self, name: str | None, label: Path | None) -> tuple[ConsultedLabels, list[str]]:
        catalog = self._resources.catalog
        if label:
            # A label is enough, even for a drug that the tables lack.
            named = catalog.lookup(name or "")
            labels = list(read_labels(label, catalog, named))
            doubts = list(unknown_name_notes(name, labels)) if name and not named else []
            return given(labels, named.routes if named else ()), doubts
        drug = catalog.resolve(name or "")
        notes = [] if self._offline else run_to_end(self._refresh(drug))
        return self._workspace.labels().consult(drug), notes

    async def _refresh(self, drug: Drug) -> list[str]:
        from labelgap.sources.net.http import HttpClient

        try:
            async with HttpClient(self._settings) as network:
                await self._workspace.labels().refresh(network, drug)
        except ServiceError as error:
            return [f"The current label could not be fetched: {error}"]
        return []


def _too_long(term: str) -> str | None:
    limit = limits.TERM_CHARACTERS
    return f"A term has at most {limit:,} characters." if len(term) > limit else None


def _answer(effects: Sequence[Effect], verdict: Verdict | None) -> dict[str, Any]:
    if verdict is None:
        return {"reason": _UNREADABLE}
    return {
        "status": verdict.status,
        "effects": [effect.name for effect in effects],
        "reason": verdict.reason,
        "graver": verdict.graver,
        "label_match": verdict.match,
        "label_nearest": verdict.nearest,
    }


def _failures(drug: str | None, terms: Sequence[str], error: str) -> list[CheckedTerm]:
    return [CheckedTerm(term=t, drug=drug, status=Status.NO_LABEL, reason=error, error=error) for t in terms]
