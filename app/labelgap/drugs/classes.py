"""Look up a class of drugs by name: "statins", "SSRIs", "proton pump inhibitors"."""

from dataclasses import dataclass
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from labelgap.core.drug import Drug
from labelgap.core.limits import NAME_CHARACTERS
from labelgap.drugs.catalog import Catalog
from labelgap_dictionaries.drug_tables import name_key
from labelgap_dictionaries.tables import rows, shipped, values

_SUGGESTIONS = 3
_LEAST_SIMILARITY = 0.75


@dataclass(frozen=True, slots=True)
class DrugClass:
    # In the plural.
    name: str
    members: tuple[Drug, ...]


class DrugClasses:
    """The classes of the starter table, their other names, and those of the FDA's NDC directory."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # By the key of each spelling: the class's name, and the catalog's classes that it covers.
        self._named: dict[str, tuple[str, tuple[str, ...]]] = {
            _key(name): (name, (name,)) for name in catalog.classes
        } | _other_names()

    def lookup(self, name: str) -> DrugClass | None:
        if not (found := self._named.get(_key(name))):
            return None
        keys = dict.fromkeys(key for part in found[1] for key in self._catalog.classes.get(part, ()))
        members = tuple(filter(None, map(self._catalog.lookup, keys)))
        return DrugClass(plural(found[0]), members) if members else None

    def suggest(self, prefix_or_typo: str) -> list[str]:
        """Classes whose names start this way, or are spelled nearly so."""
        key = _key(prefix_or_typo)
        starting = [known for known in self._named if known.startswith(key)] if len(key) > 2 else []
        near = process.extract(
            key, list(self._named), scorer=OSA.normalized_similarity, score_cutoff=_LEAST_SIMILARITY
        )
        classes = map(self.lookup, [*sorted(starting, key=len)[:_SUGGESTIONS], *(hit[0] for hit in near)])
        return list(dict.fromkeys(found.name for found in classes if found))[:_SUGGESTIONS]


def plural(class_name: str) -> str:
    return f"{class_name[:-1]}ies" if class_name.endswith("body") else f"{class_name.removesuffix('s')}s"


def _key(name: str) -> str:
    """The same for "SSRI", "SSRIs", "the ssri's" and "SSRI class"."""
    words = name_key(name[:NAME_CHARACTERS]).replace("bodies", "body").split()
    kept = [word for word in words if word not in ("the", "all", "class", "drug", "drugs")]
    return " ".join(kept).removesuffix("s").strip()


@cache
def _other_names() -> dict[str, tuple[str, tuple[str, ...]]]:
    lines = rows(shipped("drugs", "classes.txt"), width=3)
    return {
        _key(each): (name, values(parts)) for name, others, parts in lines for each in (name, *values(others))
    }
