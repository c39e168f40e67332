"""The tables in `features/`: the network's sections, the words that they look for, and passage weights."""

from dataclasses import dataclass

from dictionaries.tables import rows, shipped, values


@dataclass(frozen=True, slots=True)
class FeatureSection:
    name: str
    from_reader: bool
    map_size: int
    # What to tell the pharmacist when the section found something, and when it didn't.
    found: str
    not_found: str
    features: tuple[str, ...]


def load_sections() -> list[FeatureSection]:
    return [
        FeatureSection(name, source == "reader", int(size), found, not_found, values(features))
        for name, source, size, found, not_found, features in rows(shipped("features", "sections.txt"), 6)
    ]


def load_terms() -> list[tuple[str, tuple[str, ...]]]:
    """Each phrase with its marks: its own, then those of its groups."""
    groups = {group: values(members) for group, members in rows(shipped("features", "groups.txt"), 2)}
    return [
        (phrase, (mark, *(group for group, members in groups.items() if mark in members)))
        for mark, phrases in rows(shipped("features", "terms.txt"), 2)
        for phrase in values(phrases)
    ]


def load_importance() -> dict[str, float]:
    return {mark: float(weight) for mark, weight in rows(shipped("features", "importance.txt"), 2)}
