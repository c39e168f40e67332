"""Spell ingredients one way, without their salts, so that every source agrees on a drug."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from labelgap_dictionaries.drug_tables import name_key, synonyms, without_biologic_suffix, word_lists

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[®™]")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_JOINERS = re.compile(r"[;+&]|\b(?:and|with)\b|(?<=[a-z]{3}) ?/ ?(?=[a-z]{3})")
_LONGEST_SALT = 3
_MOST_SALTS = 6


@lru_cache(maxsize=50_000)
def base_ingredient(name: str) -> str:
    """The active part, in lower case: "ATORVASTATIN CALCIUM TRIHYDRATE" is "atorvastatin"."""
    lists = word_lists("salts")
    plain = _BRACKETS.sub(" ", name.lower())
    # Asked before the name is cut into words, which would part "john's" in two.
    if usual := _usual_name(name_key(plain)):
        return usual
    written = _WORD.findall(without_biologic_suffix(plain))
    words = [word for word in written if word.replace("-", " ") not in lists["grade"]] or written
    for _ in range(_MOST_SALTS):
        if usual := _usual_name(name_key(" ".join(words))):
            return usual
        if not words or words[0] in lists["whole"] or not (salt := _salt_length(words)):
            break
        del words[-salt:]
    return " ".join(words)


def ingredient_set(names: Iterable[str]) -> tuple[str, ...]:
    """The sorted base ingredients of names that may each list several: "A; B", "A, B and C"."""
    return tuple(sorted({base for name in names for part in _parts(name) if (base := base_ingredient(part))}))


def other_names(ingredient: str) -> list[str]:
    """The synonyms that a writer might use."""
    return [name for name in synonyms().get(ingredient, ()) if not name.endswith("*")]


def _parts(name: str) -> Iterator[str]:
    for listed in _BRACKETS.sub(" ", name.lower()).split(";"):
        if _usual_name(name_key(listed)):
            yield listed
        else:
            yield from (part for joined in _JOINERS.split(listed) for part in _comma_parts(joined))


def _comma_parts(text: str) -> list[str]:
    """Splits at commas, except before a mere description, as in "estrogens, conjugated"."""
    lists = word_lists("salts")
    parts: list[str] = []
    for piece in re.split(r"(?<!\d),|,(?!\d)", text):
        words = [word for word in name_key(piece).split() if word not in lists["grade"]]
        if parts and all(word in lists["adjective"] or len(word) < 3 or word.isdigit() for word in words):
            parts[-1] += f" {piece}"
        else:
            parts.append(piece)
    return parts


def _salt_length(words: list[str]) -> int:
    """How many of the last words name a salt. The first word never does."""
    salts = word_lists("salts")["salt"]
    lengths = range(min(_LONGEST_SALT, len(words) - 1), 0, -1)
    return next((length for length in lengths if name_key(" ".join(words[-length:])) in salts), 0)


def _usual_name(key: str) -> str | None:
    whole, beginnings = _usual_names()
    return whole.get(key) or next((usual for start, usual in beginnings if key.startswith(start)), None)


@cache
def _usual_names() -> tuple[dict[str, str], list[tuple[str, str]]]:
    pairs = [(name, usual) for usual, others in synonyms().items() for name in (usual, *others)]
    whole = {name_key(name): usual for name, usual in pairs if not name.endswith("*")}
    return whole, [(name_key(name), usual) for name, usual in pairs if name.endswith("*")]


def biologic_family(text: str) -> str:
    """The name of a biologic whose brands differ, such as "influenza vaccine". "" for any other text."""
    found = _family_pattern().match(name_key(text))
    return found[0] if found else ""


@cache
def _family_pattern() -> re.Pattern[str]:
    return re.compile(rf".*(?:{'|'.join(sorted(word_lists('biologics')['loose']))})\b")
