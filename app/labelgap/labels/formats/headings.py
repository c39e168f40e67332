"""Look up a section's code or heading in label-headings.txt, to learn what kind of section it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from labelgap.core.label import SectionKind
from labelgap_dictionaries.tables import rows, shipped, values, values_by_kind

HIGHLIGHTS = "Highlights"
_WORD = re.compile(r"[a-z]+")


@dataclass(frozen=True, slots=True)
class Heading:
    kind: SectionKind
    # It opens a section of its own, and does not usually stand inside one.
    main: bool
    codes: tuple[str, ...]
    # The usual one first.
    wordings: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.wordings[0].removesuffix("*")


def by_code(code: str | None) -> Heading | None:
    """The heading of a LOINC code or an openFDA field. The code for "unclassified" has none."""
    return _codes().get(code or "")


@lru_cache(maxsize=4096)
def by_title(title: str) -> Heading | None:
    whole, beginnings = _wordings()
    key = _key(title)
    return whole.get(key) or next((found for start, found in beginnings if key.startswith(start)), None)


def codes() -> Iterator[str]:
    """Every LOINC code and openFDA field, the safety sections' first."""
    return iter(_codes())


def wordings(*, main: bool | None = None) -> Iterator[str]:
    """Every way to write a heading, or just a main or a sub heading, the longest first."""
    chosen = (heading for heading in _headings() if main in (None, heading.main))
    written = [wording.removesuffix("*") for heading in chosen for wording in heading.wordings]
    return iter(sorted(written, key=len, reverse=True))


@cache
def label_phrases(kind: str) -> tuple[str, ...]:
    """The phrases of one kind in label-parts.txt."""
    return tuple(values_by_kind(shipped("cues", "label-parts.txt"))[kind])


def _key(title: str) -> str:
    words = _WORD.findall(title.lower().replace("&", " and "))
    # DailyMed heads an untitled section with the name of its code: "WARNINGS SECTION".
    return " ".join(words).removesuffix(" section") + " "


@cache
def _headings() -> list[Heading]:
    return [
        Heading(SectionKind(kind), level == "main", values(codes) + values(fields), values(written))
        for kind, level, codes, fields, written in rows(shipped("cues", "label-headings.txt"), 5)
    ]


@cache
def _codes() -> dict[str, Heading]:
    return {code: heading for heading in _headings() for code in heading.codes}


@cache
def _wordings() -> tuple[dict[str, Heading], list[tuple[str, Heading]]]:
    pairs = [(wording, heading) for heading in _headings() for wording in heading.wordings]
    beginnings = [(_key(wording), heading) for wording, heading in pairs if wording.endswith("*")]
    return {_key(wording): heading for wording, heading in pairs}, beginnings
