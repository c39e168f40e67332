"""List the stored labels, and find the one that a user means."""

from typing import Self

from pydantic import Field

from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput
from labelgap.core.label import Label
from labelgap.findings.report import LabelSummary
from labelgap.findings.tables import FlatRow
from labelgap.run.workspace import Workspace
from labelgap.store.labels import StoredLabel

# More digits would overflow the database's integers.
LARGEST_ID = 999_999_999


class LabelInfo(LabelSummary):
    """A label without its text."""

    drug: str = Field(description="Its ingredients.")
    origin: str = Field(description="`given`, `file` or a service.")
    cut: bool = Field(description="It stops before its end.")
    assumed: bool = Field(description="It names no drug.")

    @classmethod
    def of(cls, item: StoredLabel, **more: object) -> Self:
        own = {name: getattr(item.label, name) for name in LabelInfo.model_fields if hasattr(Label, name)}
        drug = item.drug or drug_key(item.label.ingredients)
        return cls.model_validate(own | {"drug": drug, "origin": item.origin} | more)

    def rows(self) -> list[FlatRow]:
        return [self.model_dump(mode="json", exclude={"ingredients", "routes"})]


class ListedLabel(LabelInfo):
    consulted: bool = Field(description="Verdicts are drawn from it.")


def list_labels(workspace: Workspace, name: str | None = None) -> list[ListedLabel]:
    """The stored labels of one drug or of all. Of each drug, those that are consulted come first."""
    keys, repository = workspace.store.labels.drugs(), workspace.labels()
    # A label may be filed under ingredients that no table knows.
    drug = None if name is None or name in keys else workspace.resources().catalog.resolve(name)
    if name is not None:
        keys = [drug.key if drug else name]
    listed = (pair for key in keys for pair in repository.listing(key, drug))
    return [ListedLabel.of(item, consulted=consulted) for item, consulted in listed]


def stored_label(workspace: Workspace, asked: int | str) -> StoredLabel:
    """The label with this id, or the leading one of the drug of this name. Raises BadInput without one."""
    if str(asked).isdecimal():
        return workspace.labels().get(label_id(str(asked)))
    for label in list_labels(workspace, str(asked)):
        if label.consulted and label.id:
            return workspace.labels().get(label.id)
    raise BadInput(f"No label is stored for {asked}. Load one with `labelgap import labels`.")


def label_id(written: str) -> int:
    if not written.isdecimal() or len(written) > len(str(LARGEST_ID)):
        raise BadInput(f"{written[:80]!r} is not a label's id. `labelgap label list` shows them.")
    return int(written)
