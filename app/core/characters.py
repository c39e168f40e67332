"""Removes the characters that cannot be seen, and yet split a word."""

import re
import unicodedata

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_ODD_SPACE = re.compile(r"[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# Controls, soft hyphens, zero-width and direction marks, and halves of surrogate pairs.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def plain_characters(text: str) -> str:
    """With one kind of space and of line break, and each accent joined to its letter."""
    if not text.isprintable():
        text = _LINE_BREAK.sub("\n", _COLOUR_CODE.sub("", text))
        text = _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text))
    return unicodedata.normalize("NFC", text)
