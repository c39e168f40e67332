"""Recognise the words in a product's name that give its dose form, strength and route."""

from collections.abc import Iterator, Sequence
from functools import cache

from labelgap_dictionaries.drug_tables import form_routes, name_key, route_words, word_lists

JOINERS = frozenset({"and", "with", "w"})
_LONGEST_PHRASE = 3
_INJECTED = frozenset(
    {"intravenous", "intramuscular", "subcutaneous", "intradermal", "intrathecal", "epidural"}
    | {"intra-articular", "intracavernous", "intravitreal"}
)


def known_routes() -> list[str]:
    return sorted(set(route_words().values()))


def normal_route(text: str) -> str | None:
    """The route that "by mouth", "Opht" or "ORAL-28" stands for, or None if it is no route."""
    key = " ".join(word for word in name_key(text).split() if not word.isdigit())
    return route_words().get(key) or form_routes().get(key)


def routes_agree(one: str, other: str) -> bool:
    """Whether two routes can be the same. "Injection" covers every route that takes a needle."""
    pair = {one, other}
    return len(pair) == 1 or ("injection" in pair and bool(pair & _INJECTED))


def routes_in(words: Sequence[str]) -> tuple[str, ...]:
    """The routes that these words state, or else those that their dose forms imply."""
    phrases = list(_phrases(words))
    stated = {route_words()[phrase] for phrase in phrases if phrase in route_words()}
    if stated & _INJECTED:
        stated.discard("injection")
    return tuple(sorted(stated or {form_routes()[phrase] for phrase in phrases if phrase in form_routes()}))


def form_length(words: Sequence[str], start: int) -> int:
    """How many words from `start` make one form, strength or route; 0 if they are something else."""
    for length in range(min(_LONGEST_PHRASE, len(words) - start), 0, -1):
        if " ".join(words[start : start + length]) in _form_words():
            return length
    return int(words[start].isdigit())


def product_key(name: str) -> str:
    """A name as it is looked up: the same for "Tylenol with Codeine" and "Tylenol-Codeine"."""
    return " ".join(word for word in name_key(name).split() if word not in JOINERS)


def without_forms(key: str) -> str:
    """A product key without the forms at its end: "adderall xr 10" gives "adderall"."""
    words = key.split()
    while len(words) > 1 and form_length(words, len(words) - 1):
        words.pop()
    return " ".join(words)


def _phrases(words: Sequence[str]) -> Iterator[str]:
    at = 0
    while at < len(words):
        length = form_length(words, at) or 1
        yield " ".join(words[at : at + length])
        at += length


@cache
def _form_words() -> frozenset[str]:
    return frozenset().union(*word_lists("forms").values(), route_words(), form_routes())
