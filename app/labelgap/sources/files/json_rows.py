"""The rows of a JSON Lines file, or of a JSON array of objects."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.limits import JSON_ARRAY_BYTES, ROW_CHARACTERS
from labelgap.sources.files.opening import TOO_LONG, open_text, read_line, whole_text
from labelgap.sources.files.rows import HEADER_SEARCH_ROWS, BadRow, ColumnSpec, Row

_Record = tuple[int, dict[str, object]] | BadRow


def json_line_rows(path: Path, wanted: ColumnSpec) -> Iterator[Row | BadRow]:
    with open_text(path) as file:
        lines = enumerate(iter(lambda: read_line(file), ""), start=1)
        records = (_parsed(str(path), number, line) for number, line in lines if not line.isspace())
        yield from _rows(str(path), records, wanted)


def json_array_rows(path: Path, wanted: ColumnSpec) -> Iterator[Row | BadRow]:
    """The rows of an array. It is read whole, so it has a size limit that JSON Lines do not."""
    try:
        items = json.loads(whole_text(path, JSON_ARRAY_BYTES), strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(items, list):
        raise BadInput(f"{path} is not a JSON array of objects.")
    records = (_record(str(path), number, item) for number, item in enumerate(items, start=1))
    yield from _rows(str(path), records, wanted)


def _parsed(file: str, number: int, line: str) -> _Record:
    if len(line) > ROW_CHARACTERS:
        return BadRow(file, number, TOO_LONG)
    try:
        return _record(file, number, json.loads(line, strict=False, parse_constant=lambda _: None))
    except json.JSONDecodeError as error:
        return BadRow(file, number, f"It is not valid JSON: {error.msg} (character {error.pos + 1}).")
    except (ValueError, RecursionError):
        return BadRow(file, number, "It holds a number too long, or values nested too deeply, to be read.")


def _record(file: str, number: int, item: object) -> _Record:
    return (number, item) if isinstance(item, dict) else BadRow(file, number, "It is not a JSON object.")


def _rows(file: str, records: Iterator[_Record], wanted: ColumnSpec) -> Iterator[Row | BadRow]:
    """Makes a row of each object. Each has its own keys, though most files use the same throughout."""
    header_of = lru_cache(maxsize=64)(wanted.header)
    top = list(islice(records, HEADER_SEARCH_ROWS))
    columns = [tuple(record[1]) for record in top if not isinstance(record, BadRow)]
    if top and not columns:
        raise BadInput(f"{file} is not JSON Lines. Write one JSON object on each line.")
    if not any(wanted.satisfied_by(header_of(names)) for names in columns):
        raise wanted.no_header(file, columns)
    for record in chain(top, records):
        if isinstance(record, BadRow):
            yield record
        else:
            number, item = record
            yield header_of(tuple(item)).row(file, number, list(item.values()))
