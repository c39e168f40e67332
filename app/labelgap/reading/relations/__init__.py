"""Methods of deciding which drug caused each effect in a text. `LABELGAP_RELATION` chooses one."""

from collections.abc import Mapping
from typing import Protocol

from labelgap.core.mention import Effect, Reading, Text

# Effects by wording, in lower case.
Meanings = Mapping[str, tuple[Effect, ...]]


class RelationMethod(Protocol):
    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        """Returns the reading with the drug and role that this method gives each mention."""


class AsRead:
    """The default method: it keeps the drugs and roles that the reader gave."""

    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        return reading
