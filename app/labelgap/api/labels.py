"""`labelgap label` as Python functions. `import labelgap` gives them."""

from labelgap.api.functions import shared_client
from labelgap.findings.tables import ResultList
from labelgap.review.labels import history
from labelgap.review.labels.comparing import LabelDiff, LabelSource, diff_labels
from labelgap.review.labels.history import LabelHistory
from labelgap.review.labels.listing import ListedLabel, list_labels, stored_label
from labelgap.review.labels.reading import LabelText, read_label

__all__ = [
    "LabelDiff",
    "LabelHistory",
    "LabelText",
    "ListedLabel",
    "label_diff",
    "label_history",
    "label_list",
    "label_show",
]


def label_list(drug: str | None = None) -> ResultList[ListedLabel]:
    """The stored labels, of one drug or of all."""
    return ResultList(list_labels(shared_client().workspace, drug))


def label_show(label: int | str, *, search: str | None = None) -> LabelText:
    """A stored label's sections, by its id or its drug. `search` finds words, or an effect in any wording."""
    workspace = shared_client().workspace
    return read_label(workspace, stored_label(workspace, label), search)


def label_diff(old: LabelSource, new: LabelSource) -> LabelDiff:
    """The effects added, removed or moved to a stronger section between two labels.

    Each is a file, a stored label's id, or a drug for its leading label. A file is not stored.
    """
    return diff_labels(shared_client().workspace, old, new)


def label_history(label: int | str, *, effect: str | None = None) -> LabelHistory:
    """A stored label's versions at DailyMed and, with `effect`, the one in which that was added."""
    workspace = shared_client().workspace
    return history.label_history(workspace, history.traced_label(workspace, label), effect)
