"""Tell the inbox what a watched drug's new label says that those before it did not."""

import datetime
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from labelgap.core.digest import digest
from labelgap.core.label import Label
from labelgap.review.labels.comparing import EffectChange, LabelDiff, compare_labels
from labelgap.review.wording import label_name
from labelgap.run.workspace import Workspace
from labelgap.store.labels import StoredLabel

_MOST_NAMED = 12


class KnownLabel(BaseModel):
    name: str
    # A digest of the words of each kind of section.
    sections: dict[str, str]

    @classmethod
    def of(cls, label: Label) -> "KnownLabel":
        texts: dict[str, list[str]] = {}
        for section in label.sections:
            texts.setdefault(section.kind.value, []).extend(section.text.split())
        return cls(name=label_name(label), sections={kind: digest(words) for kind, words in texts.items()})


class ChangedEffects(BaseModel):
    """`label diff` in brief. Each list has the serious effects first."""

    old: int = Field(description="The id of the label before.")
    new: int
    added: list[str]
    moved: list[str]
    removed: list[str]

    def sentences(self) -> Iterator[str]:
        lists = {"Added": self.added, "Moved to a stronger section": self.moved, "Removed": self.removed}
        for title, names in lists.items():
            more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
            if names:
                yield f"{title}: {', '.join(names[:_MOST_NAMED])}{more}."

    @classmethod
    def of(cls, diff: LabelDiff) -> "ChangedEffects":
        def names(changes: list[EffectChange]) -> list[str]:
            return [change.effect for change in sorted(changes, key=lambda change: not change.serious)]

        lists = {name: names(getattr(diff, name)) for name in ("added", "moved", "removed")}
        return cls.model_validate({"old": diff.old.id, "new": diff.new.id} | lists)


def new_label_diff(
    workspace: Workspace, drug: str, before: Sequence[KnownLabel], own: Sequence[Label]
) -> LabelDiff | None:
    """Compares the leading label with the one before or, if that stayed, another that brings a new effect.

    None if there is no such label, or if it cannot be compared: it is cut, or the one before was removed.
    """
    repository, known = workspace.labels(), list(map(KnownLabel.of, own))
    if not before or (all(label in before for label in known) and known[:1] == before[:1]):
        return None
    earlier = _still_stored(workspace, drug, before)
    whole = [repository.get(label.id) for label in own if label.id and not label.cut]
    if not (earlier and whole):
        return None
    if known[0] != before[0]:
        is_leading = KnownLabel.of(earlier[0].label) == before[0] and whole[0].label == own[0]
        return compare_labels(workspace, earlier[0], whole[0]) if is_leading else None
    # What only an older label has was dropped long ago, and is no addition.
    since = max(item.label.date or datetime.date.min for item in earlier)
    recent = (item for item in whole if (item.label.date or datetime.date.max) >= since)
    for new in (item for item in recent if KnownLabel.of(item.label) not in before):
        # Its own earlier version is the one to show it against, if that was consulted.
        ordered = sorted(
            earlier, key=lambda old: not (old.label.set_id and old.label.set_id == new.label.set_id)
        )
        diffs = [compare_labels(workspace, old, new) for old in ordered]
        if set.intersection(*({change.effect_id for change in diff.added} for diff in diffs)):
            return diffs[0]
    return None


def _still_stored(workspace: Workspace, drug: str, known: Sequence[KnownLabel]) -> list[StoredLabel]:
    """The drug's own whole labels among these, in their order."""
    repository, names = workspace.labels(), {label.name for label in known}
    named = (
        repository.get(item.id) for item, _ in repository.listing(drug) if label_name(item.label) in names
    )
    pairs = [(KnownLabel.of(item.label), item) for item in named if not item.label.cut]
    return [item for label in known for found, item in pairs if found == label]
