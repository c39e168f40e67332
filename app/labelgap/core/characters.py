"""Clean up the odd characters in a text, and detect the encoding of a file."""

import io
import math
import re
import unicodedata
from typing import IO

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_ODD_SPACE = re.compile(r"[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# Controls, soft hyphens, zero-width and direction marks, and halves of surrogate pairs.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)

# The encodings in which spreadsheets and editors save English text, the strictest first.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 256 * 1024


def plain_characters(text: str) -> str:
    """Removes invisible characters, makes all spaces and line breaks plain, and composes accents."""
    if not text.isprintable():
        text = _LINE_BREAK.sub("\n", _COLOUR_CODE.sub("", text))
        text = _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text))
    return unicodedata.normalize("NFC", text)


def encoding_of(file: IO[bytes], limit: float = math.inf) -> str | None:
    """Detects UTF-8, UTF-16 or Windows-1252, or returns None. Reads up to `limit` bytes, then rewinds."""
    from charset_normalizer import from_bytes

    sample = _sample(file, limit)
    file.seek(0)
    # Not the library's best guess: it reads a short UTF-8 file with one "£" as Windows-1252.
    possible = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    found = min((match.encoding for match in possible), key=_ENCODINGS.index, default=None)
    return found and found.replace("utf_8", "utf_8_sig")


def fda_text(file: IO[bytes], limit: float = math.inf) -> IO[str]:
    """Opens an FDA data file as text. The default is Windows-1252, and invalid bytes are replaced."""
    return io.TextIOWrapper(file, encoding_of(file, limit) or "cp1252", errors="replace")


def _sample(file: IO[bytes], limit: float) -> bytes:
    """The first part of the file that is not plain ASCII, as the rest says nothing of the encoding."""
    while file.tell() < limit and (part := file.read(_SAMPLE_BYTES)):
        if not part.isascii():
            # End on a whole character, whether it has two bytes or up to four.
            while not (more := file.read(2)).isascii() and len(part) < 2 * _SAMPLE_BYTES:
                part += more
            return part
    return b""
