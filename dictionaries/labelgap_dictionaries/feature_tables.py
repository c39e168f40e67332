"""Load the files in `features/`: the LAMSTAR network's sections, the terms they look for, and weights."""

from dataclasses import dataclass

from labelgap_dictionaries.tables import rows, shipped, values

# A domain's additions to `terms.txt`: pairs of a mark (the name of a line there) and more phrases.
Cues = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True, slots=True)
class FeatureSection:
    name: str
    from_reader: bool
    map_size: int
    # What to tell the pharmacist. A section with `why_kept` looks for signs of a report, any other for
    # signs against one.
    why_kept: str
    why_rejected: str
    features: tuple[str, ...]
    # Other sections' features, repeated here because sections only add up: they cannot qualify one another.
    context: tuple[str, ...]

    def reason(self, found: bool, kept: bool) -> str:
        """Empty unless what the section saw speaks for the judgement, so that no reason belies it."""
        speaks_for_keeping = found == bool(self.why_kept)
        if speaks_for_keeping != kept:
            return ""
        return self.why_kept if kept else self.why_rejected


@dataclass(frozen=True, slots=True)
class Join:
    """A derived mark: it goes on each occurrence of the mark `source` that meets all the conditions."""

    mark: str
    source: str
    conditions: tuple[tuple[str, ...], ...]


def load_sections() -> list[FeatureSection]:
    return [
        FeatureSection(
            name, source == "reader", int(size), why_kept, why_rejected, values(features), values(context)
        )
        for name, source, size, why_kept, why_rejected, features, context in rows(
            shipped("features", "sections.txt"), 7
        )
    ]


def load_terms(cues: Cues = ()) -> list[tuple[str, tuple[str, ...]]]:
    """Returns each phrase with its marks: the name of its line in terms.txt, then the groups that have it."""
    groups = {group: values(members) for group, members in rows(shipped("features", "groups.txt"), 2)}
    terms = [(mark, values(phrases)) for mark, phrases in rows(shipped("features", "terms.txt"), 2)]
    return [
        (phrase, (mark, *(group for group, members in groups.items() if mark in members)))
        for mark, phrases in (*terms, *cues)
        for phrase in phrases
    ]


def load_importance() -> dict[str, float]:
    return {mark: float(weight) for mark, weight in rows(shipped("features", "importance.txt"), 2)}


def load_joins() -> list[Join]:
    return [
        Join(mark, source, tuple(tuple(condition.split()) for condition in values(conditions)))
        for mark, source, conditions in rows(shipped("features", "joins.txt"), 3)
    ]
