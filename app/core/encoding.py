"""Turn the bytes of a file, as people's programs save it, into text."""

import io
import math
from typing import IO

# What spreadsheets and editors write for English text, the strictest first.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 256 * 1024


def encoding_of(file: IO[bytes], limit: float = math.inf) -> str | None:
    """None if it is none of the three. Looks at `limit` bytes at most, and goes back to the start."""
    from charset_normalizer import from_bytes

    sample = _sample(file, limit)
    file.seek(0)
    # Not the library's best guess: it reads a short UTF-8 file with one "£" as Windows-1252.
    possible = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    found = min((match.encoding for match in possible), key=_ENCODINGS.index, default=None)
    return found and found.replace("utf_8", "utf_8_sig")


def fda_text(file: IO[bytes], limit: float = math.inf) -> IO[str]:
    """The FDA writes Windows-1252, and a few of its bytes are not even that. Others save its files anew."""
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
