"""From text to mentions of drugs and effects. Nothing here reads a file of the user's or the network."""

from collections.abc import Sequence
from typing import Protocol

from labelgap.core.mention import Reading, Text


class Reader(Protocol):
    """Whatever finds drugs and effects in texts: the tagger, or the dictionaries alone in another domain."""

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        """One reading for each text, in order. No text may change the reading of another."""
