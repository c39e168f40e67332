"""Compare several drugs' labels and reports, effect by effect, and mark what one label of a class lacks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

from pydantic import BaseModel, Field

from labelgap.core.drug import Drug
from labelgap.core.label import Status
from labelgap.core.mention import Effect
from labelgap.findings.tables import FlatRow
from labelgap.findings.tally import CIRCUMSTANCES
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.labels.verdict.judge import Judge
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.review.asking.stored_reports import counted_reports
from labelgap.review.asking.topic import around
from labelgap.review.reviewed import Reviewed

# An effect that few labels list needs this many reports, on all the drugs together, to get a row.
LEAST_REPORTS = 3


class GridDrug(BaseModel):
    drug: str
    documents: int = Field(description="The independent documents about it that were read.")
    label_year: int | None = Field(description="Of its newest label. An old label explains many a gap.")
    has_label: bool
    drug_facts: bool = Field(default=False, description="It has only OTC labels, which name few effects.")

    @property
    def label_words(self) -> str:
        kind = "OTC label" if self.drug_facts else "label"
        if self.label_year:
            return f"{kind} of {self.label_year}"
        return f"undated {kind}" if self.has_label else "no label"


class GridCell(BaseModel):
    status: Status
    reports: int
    gap: bool = Field(description="It is unlisted here, and most other labels of the drug's class list it.")


class GridRow(BaseModel):
    effect: str
    serious: bool
    cells: list[GridCell] = Field(description="In the order of the grid's `drugs`.")

    @property
    def gaps(self) -> int:
        return sum(cell.gap for cell in self.cells)

    @property
    def listed(self) -> int:
        return sum(cell.status is Status.LISTED for cell in self.cells)


class Grid(BaseModel):
    title: str
    drugs: list[GridDrug]
    rows: list[GridRow]

    def flat_rows(self) -> list[FlatRow]:
        return [
            {"effect": row.effect, "drug": column.drug} | cell.model_dump(mode="json")
            for row in self.rows
            for column, cell in zip(self.drugs, row.cells, strict=True)
        ]


@dataclass(frozen=True, slots=True)
class Column:
    """What a grid needs of one drug."""

    drug: Drug
    consulted: ConsultedLabels
    documents: int
    # By effect id: the documents that report it, and a reviewer's verdict on it.
    reporting: Mapping[str, frozenset[str]]
    overruled: Mapping[str, Status]

    @classmethod
    def of(cls, drug: Drug, consulted: ConsultedLabels, reviewed: Reviewed) -> Self:
        reporting = {
            id_: frozenset(e.document for e in own) for id_, own in counted_reports(reviewed).items()
        }
        overruled = {id_: finding.status for id_, finding in reviewed.findings.items() if finding.overruled}
        return cls(drug, consulted, reviewed.report.documents.independent, reporting, overruled)


class GridMaker:
    def __init__(self, judge: Judge, vocabulary: Vocabulary) -> None:
        self._judge, self._vocabulary = judge, vocabulary
        self._graph = EffectGraph(vocabulary)

    def whole(self, title: str, columns: Sequence[Column]) -> Grid:
        """A row for each effect that half of the labels list or that is often reported, the gaps first."""
        columns = sorted(columns, key=lambda column: not column.consulted.labels)
        grid = self.of(title, columns, self._telling_effects(columns))
        grid.rows.sort(key=_by_interest)
        return grid

    def of(self, title: str, columns: Sequence[Column], effects: Sequence[Effect]) -> Grid:
        """A row for each of these effects, in order."""
        statuses = zip(*(self._statuses(column, effects) for column in columns), strict=True)
        rows = [self._row(effect, own, columns) for effect, own in zip(effects, statuses, strict=True)]
        return Grid(title=title, drugs=list(map(_heading, columns)), rows=rows)

    def _telling_effects(self, columns: Sequence[Column]) -> list[Effect]:
        labelled = [column.consulted for column in columns if column.consulted.labels]
        listed: Counter[Effect] = Counter()
        for consulted in labelled:
            named = self._specific(
                i for label in consulted.all for i in self._judge.statements(label).occurrences
            )
            listed.update(compress(named, self._judge.listed(consulted, named)))
        reports = Counter(id_ for column in columns for id_, own in column.reporting.items() for _ in own)
        common = [effect for effect, labels in listed.items() if 2 * labels >= len(labelled)]
        reported = self._specific(id_ for id_, count in reports.items() if count >= LEAST_REPORTS)
        return list(dict.fromkeys([*common, *reported]))

    def _specific(self, ids: Iterable[str]) -> list[Effect]:
        vocabulary = self._vocabulary
        known = (id_ for id_ in ids if id_ in vocabulary.concepts and not vocabulary.has_flag(id_, "vague"))
        effects = dict.fromkeys(vocabulary.base(vocabulary.effect(id_)) for id_ in known)
        return [effect for effect in effects if effect.system != CIRCUMSTANCES]

    def _statuses(self, column: Column, effects: Sequence[Effect]) -> list[Status]:
        verdicts = self._judge.verdicts(column.consulted, effects)
        return [
            column.overruled.get(e.id, verdict.status) for e, verdict in zip(effects, verdicts, strict=True)
        ]

    def _row(self, effect: Effect, statuses: Sequence[Status], columns: Sequence[Column]) -> GridRow:
        counted = [effect, *around([effect], self._graph, self._vocabulary, Closeness.NARROWER)]
        cells = [
            GridCell(
                status=status,
                reports=len(frozenset[str]().union(*(column.reporting.get(e.id, ()) for e in counted))),
                gap=status is Status.UNLISTED
                and _tells(column, status)
                and _siblings_list(column, columns, statuses),
            )
            for column, status in zip(columns, statuses, strict=True)
        ]
        return GridRow(effect=effect.name, serious=effect.serious, cells=cells)


def only_drug_facts(consulted: ConsultedLabels) -> bool:
    return bool(consulted.labels) and all(label.is_drug_facts for label in consulted.labels)


def _tells(column: Column, status: Status) -> bool:
    """Drug Facts leave out most effects, so their silence tells as little as a missing label."""
    return status is Status.LISTED or not (status is Status.NO_LABEL or only_drug_facts(column.consulted))


def _siblings_list(own: Column, columns: Sequence[Column], statuses: Sequence[Status]) -> bool:
    """Whether more than half of the other labels of the drug's class list the effect."""
    classes = set(own.drug.classes)
    siblings = [
        status
        for column, status in zip(columns, statuses, strict=True)
        if column is not own and _tells(column, status) and classes.intersection(column.drug.classes)
    ]
    return 2 * siblings.count(Status.LISTED) > len(siblings)


def _heading(column: Column) -> GridDrug:
    labels = column.consulted.labels
    year = max((label.date.year for label in labels if label.date), default=None)
    return GridDrug(
        drug=column.drug.name,
        documents=column.documents,
        label_year=year,
        has_label=bool(labels),
        drug_facts=only_drug_facts(column.consulted),
    )


def _by_interest(row: GridRow) -> tuple[bool, int, bool, int, int, str]:
    """Gaps first, by their reports. Then the other effects, by their reports where they are unlisted."""
    lacking = [cell for cell in row.cells if (cell.gap if row.gaps else cell.status is Status.UNLISTED)]
    reports = sum(cell.reports for cell in lacking) * (2 if row.serious else 1)
    everywhere = sum(cell.reports for cell in row.cells)
    return not row.gaps, -reports, not row.serious, -row.listed, -everywhere, row.effect
