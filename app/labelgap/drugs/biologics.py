"""Vaccines and other biologics whose products share an ingredient's name without being the same drug."""

import re
from functools import cache

from labelgap_dictionaries.drug_tables import name_key, word_lists


def loose_name(text: str) -> str:
    """The text's words up to the last that marks such a biologic, or "" if none does."""
    found = _loose().match(name_key(text))
    return found[0] if found else ""


@cache
def _loose() -> re.Pattern[str]:
    return re.compile(rf".*(?:{'|'.join(sorted(word_lists('biologics')['loose']))})\b")
