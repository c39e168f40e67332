"""Streams the rows of a table, whatever its format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from labelgap.sources.files.delimited import delimited_rows
from labelgap.sources.files.json_rows import json_array_rows, json_line_rows
from labelgap.sources.files.opening import first_bytes, suffix
from labelgap.sources.files.rows import BadRow, ColumnSpec, Row
from labelgap.sources.files.workbooks import workbook_rows

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s\0]*+(\[[\s\0]*+)?\{")


def table_rows(
    path: Path, wanted: Mapping[str, Sequence[str]], required: Sequence[str] = (), advice: str = ""
) -> Iterator[Row | BadRow]:
    """The rows of a CSV, TSV, Excel, JSON Lines or JSON file, gzipped or not, in order.

    `wanted` gives each field the names that its column may have; case, spaces and punctuation do not
    count. The table must have one of the `required` fields (by default, any field), or BadInput lists
    its columns and adds `advice`. Only rows with no value at all are left out.
    """
    columns = ColumnSpec(wanted, required or list(wanted), advice)
    start = first_bytes(path, 1024)
    json_start = _JSON_START.match(start)
    if start.startswith(_WORKBOOK_STARTS):
        return workbook_rows(path, columns)
    if json_start and json_start[1]:
        return json_array_rows(path, columns)
    if json_start or suffix(path) in (".jsonl", ".ndjson"):
        return json_line_rows(path, columns)
    if suffix(path) == ".json":
        return json_array_rows(path, columns)
    return delimited_rows(path, columns)
