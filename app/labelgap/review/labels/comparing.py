"""What changed between two labels, for the command, the pages, Python and the inbox."""

from collections.abc import Iterator
from functools import lru_cache
from os import PathLike
from pathlib import Path

from pydantic import BaseModel, Field

from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput, UnknownDrug
from labelgap.core.label import Label, Quote, Status
from labelgap.core.mention import Effect
from labelgap.findings.report import Report
from labelgap.findings.tables import FlatRow, html_table
from labelgap.labels.choice import IMPORTED
from labelgap.labels.diff.compare import Comparer, Difference, Differences
from labelgap.labels.providers.files import read_labels
from labelgap.labels.statements.named_as import EXPLANATIONS
from labelgap.labels.statements.reader import LabelStatements
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.review.labels.listing import LabelInfo, stored_label
from labelgap.review.results import ResultRepository
from labelgap.review.wording import counted, label_name
from labelgap.run.resources import Resources
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from labelgap.store.database.connection import require_database
from labelgap.store.labels import StoredLabel

# A stored label's id, a file, or a drug for its leading label.
LabelSource = int | str | PathLike[str]


class ReportedEffect(BaseModel):
    """What the drug's last search has on an effect."""

    effect: str
    effect_id: str
    reports: int = Field(description="Independent reports.")
    status: Status = Field(description="By the labels of that search.")
    decision: str | None

    @property
    def summary(self) -> str:
        decided = f", marked {self.decision}" if self.decision else ""
        return f"{counted(self.reports, 'independent report')}{decided}"


class EffectChange(BaseModel):
    effect: str
    effect_id: str
    serious: bool
    words: str = Field(description="As the label writes it.")
    text: str = Field(description="The quote: from the old label if removed, and otherwise from the new.")
    section: str
    incidence: str | None
    note: str | None = Field(description="How it is named, unless as a reaction on treatment.")
    other: Quote | None = Field(description="What the other label says of it, or of the nearest effect.")
    other_words: str | None = Field(description="The other label's words for it.")
    other_note: str | None = Field(description="How the other label names it, unless as a reaction.")
    finding: ReportedEffect | None = Field(default=None, description="If added, and people had reported it.")


class LabelDiff(BaseModel):
    old: LabelInfo
    new: LabelInfo
    added: list[EffectChange]
    removed: list[EffectChange]
    moved: list[EffectChange] = Field(
        description="To a stronger section or role. `other` is where each stood."
    )
    minor: list[EffectChange] = Field(description="New too, but named only in passing, or perhaps reworded.")
    notes: list[str] = Field(description="What limits the comparison. Show them with it.")

    def rows(self) -> list[FlatRow]:
        """One flat row for each change: `pandas.DataFrame(diff.rows())`."""
        lists = {"added": self.added, "moved": self.moved, "removed": self.removed}
        return [
            {"change": name} | change.model_dump(include={"effect", "serious", "section", "text"})
            for name, changes in lists.items()
            for change in changes
        ]

    def _repr_html_(self) -> str:
        return html_table(self.rows(), self.notes)


def diff_labels(
    workspace: Workspace, old: LabelSource, new: LabelSource, results: ResultRepository | None = None
) -> LabelDiff:
    """Compares two labels that a user named. Two files make no home. `results` has reports at hand."""
    older, newer = _named_label(workspace, old), _named_label(workspace, new)
    try:
        require_database(workspace.settings)
    except BadInput:
        return compare_labels(workspace, older, newer)
    shown = (results or ResultRepository(Runner(workspace))).latest(LabelInfo.of(newer).drug)
    return compare_labels(workspace, older, newer, shown.report if shown else None)


def compare_labels(
    workspace: Workspace, old: StoredLabel, new: StoredLabel, report: Report | None = None
) -> LabelDiff:
    """With the drug's `report`, an added effect that people had reported has its `finding`."""
    for label in (old.label, new.label):
        if label.cut:
            raise BadInput(
                f"The label {label_name(label)} stops before its end, so what it lacks cannot be told. "
                "Give the whole label."
            )
    resources = workspace.resources()
    # Nothing of a file is kept in the store.
    read = (resources.judge(workspace.store if one.id else None).statements(one.label) for one in (old, new))
    found = _differences(resources, *read)
    added = list(map(_change, found.added))
    for change, difference in zip(added, found.added, strict=True):
        change.finding = (
            _reported(difference.mention.effect, report, resources.vocabulary) if report else None
        )
    return LabelDiff(
        old=LabelInfo.of(old),
        new=LabelInfo.of(new),
        added=added,
        removed=list(map(_change, found.removed)),
        moved=list(map(_change, found.moved)),
        minor=list(map(_change, found.minor)),
        notes=list(_cautions(old.label, new.label)),
    )


@lru_cache(maxsize=8)
def _differences(resources: Resources, old: LabelStatements, new: LabelStatements) -> Differences:
    """Remembered, since a reviewer comes back to a comparison from each quote that they look up."""
    return Comparer(resources.vocabulary, resources.normaliser).compare(old, new)


def _named_label(workspace: Workspace, source: LabelSource) -> StoredLabel:
    """The label that a user named. A file is read without being stored, and without opening the home."""
    written = str(source)
    if isinstance(source, PathLike) or (not written.isdecimal() and _is_path(written)):
        labels = read_labels(Path(written), workspace.resources().catalog)
        first = next(labels)
        if next(labels, None):
            raise BadInput(f"{written} holds several labels. Give a file with one.")
        return StoredLabel(first, IMPORTED, checked=0)
    require_database(workspace.settings)
    try:
        return stored_label(workspace, written)
    except UnknownDrug as error:
        raise UnknownDrug(
            f"No file has that name, and no label that id. {error}", error.suggestions
        ) from None


def _is_path(written: str) -> bool:
    """Whether it is a file, or looks more like a missing one than like a drug's name."""
    return Path(written).suffix[1:].isalpha() or (len(written.encode()) < 255 and Path(written).is_file())


def _change(difference: Difference) -> EffectChange:
    effect, stated = difference.mention.effect, difference.mention.statement
    other = difference.other.statement if difference.other else None
    return EffectChange(
        effect=effect.name,
        effect_id=effect.id,
        serious=effect.serious,
        words=stated.words,
        text=stated.quote.text,
        section=stated.quote.section,
        incidence=stated.quote.incidence.text if stated.quote.incidence else None,
        note=EXPLANATIONS.get(stated.named_as),
        other=other.quote if other else None,
        other_words=other.words if other else None,
        other_note=EXPLANATIONS.get(other.named_as) if other else None,
    )


def _reported(effect: Effect, report: Report, vocabulary: Vocabulary) -> ReportedEffect | None:
    ids = {effect.id, vocabulary.base(effect).id}
    for finding in (finding for finding in report.every_finding() if finding.effect_id in ids):
        facts = finding.model_dump(include={"effect", "effect_id", "reports", "status"})
        return ReportedEffect(**facts, decision=finding.decision.choice if finding.decision else None)
    return None


def _cautions(old: Label, new: Label) -> Iterator[str]:
    if old.ingredients and new.ingredients and old.ingredients != new.ingredients:
        drugs = " and ".join(drug_key(label.ingredients) for label in (old, new))
        yield f"These are labels of different drugs: {drugs}."
    elif old.routes and new.routes and set(old.routes) != set(new.routes):
        routes = " and ".join("/".join(label.routes) for label in (old, new))
        yield f"These labels are for different forms ({routes}), whose effects may differ."
    elif old.set_id and new.set_id and old.set_id != new.set_id:
        yield "These are not versions of one label, so a difference may be between makers or products."
    if old.date and new.date and old.date > new.date:
        yield "The “old” label has the later date, so added and removed are the wrong way round."
