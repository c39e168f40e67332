"""A text with its sentences and words, which every stage after the readers shares."""

from functools import cached_property

from labelgap.reading.text.phrases import Tokens
from labelgap.reading.text.sentences import sentences


class ParsedText:
    """Each part is worked out when a stage first asks for it, and only once."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        return sentences(self.text)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens.of(self.text)
