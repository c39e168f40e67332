"""Ways of tying the effects that the reader found to drugs. `LABELGAP_RELATION` picks one."""

from collections.abc import Mapping
from typing import Protocol

from labelgap.core.mention import Effect, Reading, Text

# Effects by wording, in lower case.
Meanings = Mapping[str, tuple[Effect, ...]]


class RelationMethod(Protocol):
    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        """The same names and spans, with the role and drug that this method gives each mention."""


class AsRead:
    """The reader decides roles and drugs as it finds the spans, so nothing is left to do."""

    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        return reading
