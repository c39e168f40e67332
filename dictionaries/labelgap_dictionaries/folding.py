"""Fold words to one form, so that case, accents, plurals, British spelling and possessives don't matter."""

import re
import unicodedata
from functools import lru_cache

# Punctuation that ends a phrase is a token, so that "weight, loss of hair" holds no "weight loss".
TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[.,;:!?()/\n\t•]")
FILLERS = frozenset({"the", "my", "his", "her", "your", "their", "our", "its"})
# Folding would confuse these with other words: hives with HIV, AIDS with aid, scare with scars.
_EXCEPTIONS = {"hive": "hive", "hives": "hive", "aids": "aids", "scare": "scare", "scares": "scare"}

_RESPELLINGS = (
    (re.compile(r"['’]s$|['’]"), ""),
    (re.compile(r"(?<=..)ies$"), "y"),
    (re.compile(r"(?<=..[^sui])s$"), ""),
    (re.compile(r"[ao]{1,2}e(?=..|a)"), "e"),
    (re.compile(r"(?<=..)our(?=$|ed|al|ation|less)"), "or"),
    (re.compile(r"(?<=...)is(?=ed$|ation|ing$)"), "iz"),
    # "rashes" has lost its "s" above; dropping every final "e" makes it meet "rash".
    (re.compile(r"(?<=...)e$"), ""),
)


@lru_cache(maxsize=200_000)
def fold(word: str) -> str:
    """The form under which a word is matched. Empty for a filler such as "my"."""
    word = word.lower()
    if word in FILLERS:
        return ""
    if word in _EXCEPTIONS:
        return _EXCEPTIONS[word]
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def phrase_key(phrase: str) -> str:
    """The folded words of a phrase, joined by spaces."""
    return " ".join(filter(None, map(fold, TOKEN.findall(phrase))))
