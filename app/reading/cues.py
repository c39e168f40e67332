"""Cue phrases, from the lists in `dictionaries/cues`."""

from collections.abc import Container

from app.reading.phrases import PhraseMatcher
from dictionaries.tables import rows, shipped, values


def cue_matcher(file_name: str, kinds: Container[str]) -> PhraseMatcher[str]:
    """Maps each phrase of these kinds to its kind."""
    table = rows(shipped("cues", file_name), 2)
    return PhraseMatcher(
        (phrase, kind) for kind, phrases in table if kind in kinds for phrase in values(phrases)
    )
