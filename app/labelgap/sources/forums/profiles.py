"""Loads forum profiles: the CSS selectors for each part of a post, on one forum engine or one site."""

from collections import defaultdict
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from labelgap.core.document import site_of
from labelgap.core.errors import BadInput
from labelgap_dictionaries.tables import DictionaryError, rows, shipped, values

_NOT_SELECTORS = ("id", "site")


@dataclass(frozen=True, slots=True)
class ForumProfile:
    """CSS selectors, except `id` and `site`. docs/dictionaries.md describes each."""

    post: str
    body: str
    id: str = ""
    author: str = ""
    date: str = ""
    drop: str = ""
    title: str = ""
    threads: str = ""
    sections: str = ""
    next: str = ""
    site: str = ""

    def applies_to(self, url: str | None) -> bool:
        return not self.site or site_of(url) in [site_of(f"//{site}") for site in values(self.site)]


def load_profiles(home: Path, *first: Path) -> tuple[ForumProfile, ...]:
    """All profiles in the order to try them: the files named, those in the home, then the shipped ones."""
    own = [*first, *sorted(home.glob("forums/[!.]*.txt"))]
    return (*map(read_profile, own), *shipped_profiles())


@cache
def shipped_profiles() -> tuple[ForumProfile, ...]:
    return tuple(map(read_profile, sorted(shipped("forums", "profiles").iterdir(), key=str)))


def read_profile(file: Traversable) -> ForumProfile:
    try:
        given = _entries(file)
    except (DictionaryError, OSError) as error:
        raise BadInput(f"The profile {file} cannot be read: {error}") from error
    known = [field.name for field in fields(ForumProfile)]
    for name, selector in given.items():
        if name not in known:
            raise BadInput(f"{file}: {name!r} is not a field. The fields are {', '.join(known)}.")
        if name not in _NOT_SELECTORS and not _is_selector(selector):
            raise BadInput(f"{file}: {selector!r}, given for {name!r}, is not a CSS selector.")
    if not given.keys() >= {"post", "body"}:
        raise BadInput(f"{file} needs a line for 'post' and a line for 'body'.")
    return ForumProfile(**given)


@cache
def common_markup() -> dict[str, str]:
    """Selectors, by name, for what most engines mark alike."""
    return _entries(shipped("forums", "markup.txt"))


def _entries(file: Traversable) -> dict[str, str]:
    found = defaultdict(list)
    for name, value in rows(file, 2):
        found[name].append(value)
    return {name: ("; " if name in _NOT_SELECTORS else ", ").join(each) for name, each in found.items()}


def _is_selector(text: str) -> bool:
    try:
        LexborHTMLParser("").css(text)
    except SelectolaxError:
        return False
    return True
