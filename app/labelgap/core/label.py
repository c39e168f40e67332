"""A drug's label, and what it says about an effect."""

import datetime
from dataclasses import dataclass
from enum import StrEnum


class SectionKind(StrEnum):
    """What a part of a label is for."""

    BOXED_WARNING = "boxed warning"
    WARNINGS = "warnings and precautions"
    ADVERSE_REACTIONS = "adverse reactions"
    PATIENT_TEXT = "patient information"
    DRUG_FACTS = "drug facts"
    POPULATIONS = "use in specific populations"
    DEPENDENCE = "abuse and dependence"
    OVERDOSE = "overdosage"
    INTERACTIONS = "drug interactions"
    CONTRAINDICATIONS = "contraindications"
    INDICATIONS = "indications"
    OTHER = "other"


# The kinds that say what a drug may do to those who take it as directed. A label needs one.
SAFETY = frozenset(
    {
        SectionKind.BOXED_WARNING,
        SectionKind.WARNINGS,
        SectionKind.ADVERSE_REACTIONS,
        SectionKind.PATIENT_TEXT,
        SectionKind.DRUG_FACTS,
    }
)


@dataclass(frozen=True, slots=True)
class Section:
    """One section of a label. In `text`, each paragraph, item or table row is a line; tabs separate cells."""

    kind: SectionKind
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Label:
    """One version of one label."""

    title: str
    sections: tuple[Section, ...]
    # Sorted, in lower case, without salts; empty when the file doesn't say.
    ingredients: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    maker: str | None = None
    set_id: str | None = None
    version: str | None = None
    date: datetime.date | None = None
    url: str | None = None
    # An NDA or BLA holder's own label, not a generic's or a repackager's.
    original: bool = False
    # The file is truncated, so it cannot show that an effect is absent.
    cut: bool = False
    # The file does not name its drug, so the ingredients are those that the user gave.
    assumed: bool = False
    # Its id in the store. None for a file that is read without being stored.
    id: int | None = None

    @property
    def is_drug_facts(self) -> bool:
        """Whether it is an over-the-counter label, which has no list of adverse reactions."""
        kinds = {section.kind for section in self.sections}
        return SectionKind.DRUG_FACTS in kinds and SectionKind.ADVERSE_REACTIONS not in kinds


class Status(StrEnum):
    """Whether the label names an effect. docs/report.md defines each."""

    LISTED = "listed"
    RELATED = "related"
    UNLISTED = "unlisted"
    NO_LABEL = "no_label"


@dataclass(frozen=True, slots=True)
class TableCell:
    """One figure of a table's row, with the header of its column."""

    header: str
    value: str


@dataclass(frozen=True, slots=True)
class Incidence:
    """How many of those in the label's trials had a reaction."""

    # In words: "6.9% on the drug; 6.5% on placebo".
    text: str
    # The highest, if the label gives one for each dose and none for all. "<1%" is 1.
    drug_percent: float
    # "placebo", or the header of the comparator's column.
    comparator: str | None = None
    comparator_percent: float | None = None


@dataclass(frozen=True, slots=True)
class Quote:
    """Words quoted from a label, with the section and the label that they come from."""

    text: str
    section: str
    label: str
    version: str | None = None
    maker: str | None = None
    date: datetime.date | None = None
    url: str | None = None
    # The id of the stored label, if it is a stored one.
    label_id: int | None = None
    # For a table's row: the table's title, the row's name, and its figures under their headers.
    table: str | None = None
    row: str | None = None
    cells: tuple[TableCell, ...] = ()
    incidence: Incidence | None = None

    @property
    def with_headers(self) -> str:
        """The text in one line. In a table's row, each figure follows the header of its column."""
        figures = "; ".join(f"{cell.header}: {cell.value}" for cell in self.cells)
        return f"{self.row} | {figures}" if figures else self.text

    @property
    def credit(self) -> str:
        """Names the quoted label in one line. A drug can have several labels."""
        parts = (self.label, self.maker, self.version and f"version {self.version}", self.date)
        return ", ".join(str(part) for part in parts if part)


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether the label names an effect, with the reason and the quote that shows it."""

    status: Status
    # One sentence for the pharmacist.
    reason: str
    match: Quote | None = None
    # For `unlisted`: the nearest thing that the label does say.
    nearest: Quote | None = None
    # The effect is a more serious form of what the label names, as liver failure is of raised enzymes.
    graver: bool = False
    # The label names the effect as what the drug treats.
    indication: bool = False
