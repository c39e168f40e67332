"""Import Drugs@FDA and the NDC directory: zipped, gzipped or plain, known by their headers."""

import gzip
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, cast

from labelgap.core.characters import fda_text, plain_characters
from labelgap.core.errors import BadInput, LabelgapError, LimitExceeded
from labelgap.core.limits import DRUG_FILE_BYTES, MB
from labelgap.drugs.directory import Directory, read_directories, write_directories
from labelgap.drugs.drug_rows import LAYOUTS, FileColumns
from labelgap.drugs.products import Product, compile_directory

_LONGEST_LINE = MB
_LINES_ABOVE_HEADER = 10


@dataclass(frozen=True, slots=True)
class ImportedFile:
    path: Path
    # "Drugs@FDA" or "NDC directory".
    name: str
    products: int
    # Line numbers, counted from the top of the file.
    bad_rows: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class DrugImport:
    files: tuple[ImportedFile, ...]


def import_drug_files(paths: Iterable[Path], home: Path) -> DrugImport:
    """Replace the stored copy of each FDA file that is given; several copies of one are pooled.

    Nothing is written until every path has been read.
    """
    tables = [table for path in paths for table in _tables_at(path)]
    pooled: dict[str, Counter[Product]] = {}
    for file, products in tables:
        pooled.setdefault(file.name, Counter()).update(products)
    directories: dict[str, Directory] = {}
    # Importing is also how a damaged table is repaired.
    with suppress(LabelgapError):
        directories = read_directories(home)
    write_directories(home, directories | {name: compile_directory(found) for name, found in pooled.items()})
    return DrugImport(tuple(file for file, _ in tables))


_Table = tuple[ImportedFile, Counter[Product]]


def _tables_at(path: Path) -> list[_Table]:
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    tables = [table for file in files for table in _tables_in(file)]
    if not tables:
        raise BadInput(
            f"{path} holds neither Drugs@FDA's Products.txt nor the NDC directory's product.txt. "
            "Give one of them, tab-separated as the FDA publishes it, or the zip that it came in."
        )
    return tables


def _tables_in(path: Path) -> list[_Table]:
    try:
        return [table for stream in _streams(path) if (table := _read_table(path, _lines(path, stream)))]
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInput(f"{path} cannot be read: {cause}. Check the path, or download it again.") from None


def _streams(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        stream = (
            cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
        )
        zipped = stream.read(4) == b"PK\x03\x04"
        stream.seek(0)
        if zipped:
            yield from _members(path, stream)
        else:
            yield stream


def _members(path: Path, stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > DRUG_FILE_BYTES:
            raise _too_large(path)
        for member in archive.infolist():
            with archive.open(member) as opened:
                yield opened


def _lines(path: Path, stream: IO[bytes]) -> Iterator[str]:
    text = fda_text(stream, DRUG_FILE_BYTES)
    size = 0
    while line := text.readline(_LONGEST_LINE):
        size += len(line)
        if size > DRUG_FILE_BYTES:
            raise _too_large(path)
        yield plain_characters(line).replace("\n", " ")


def _read_table(path: Path, lines: Iterator[str]) -> _Table | None:
    # The FDA doesn't quote its fields, and a stray quote must not swallow the rows after it.
    rows = enumerate(([cell.strip().strip('"') for cell in line.split("\t")] for line in lines), start=1)
    for _, cells in islice(rows, _LINES_ABOVE_HEADER):
        for layout in LAYOUTS:
            if layout.columns <= set(_column_names(cells)):
                return _read_rows(path, layout, cells, rows)
    return None


def _column_names(header: list[str]) -> list[str]:
    return [re.sub("[^A-Z0-9]", "", cell.upper()) for cell in header]


def _read_rows(
    path: Path, layout: FileColumns, header: list[str], rows: Iterable[tuple[int, list[str]]]
) -> _Table:
    columns = _column_names(header)
    products: Counter[Product] = Counter()
    bad_rows = []
    for number, cells in rows:
        if not any(cells) or cells == header:
            continue
        row = dict(zip(columns, cells, strict=False))
        if any(cells[len(columns) :]) or not layout.fits(row):
            bad_rows.append(number)
        elif product := layout.product(row):
            products[product] += 1
    if not products:
        raise BadInput(f"{path} has the header of {layout.name} but no products. Download it again.")
    return ImportedFile(path, layout.name, products.total(), tuple(bad_rows)), products


def _too_large(path: Path) -> LimitExceeded:
    return LimitExceeded(
        f"{path} unpacks to more than {DRUG_FILE_BYTES // MB} MB, several times the size of the FDA's files."
    )
