"""Import the FDA's lists of products: Drugs@FDA and the NDC directory, zipped, gzipped or plain."""

import csv
import gzip
import itertools
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from labelgap.core.characters import fda_text, plain_characters
from labelgap.core.errors import BadInput, LabelgapError, LimitExceeded
from labelgap.core.limits import DRUG_FILE_BYTES, MB
from labelgap.drugs.forms import normal_route
from labelgap.drugs.ingredients import ingredient_set
from labelgap.drugs.name_table import NameTable, Product, compile_table, read_fda_tables, write_fda_tables

_LONGEST_LINE = MB
_LINES_ABOVE_HEADER = 10
_DELIMITERS = "\t,;|"
_LONGEST_NAME = 1_000
_ALLERGEN = re.compile("ALLERGENIC|Allergenic|POLLEN")


@dataclass(frozen=True, slots=True)
class FileColumns:
    """An FDA file: the columns that identify it, in capitals, and how to read a row."""

    name: str
    columns: set[str]
    name_column: str
    product: Callable[[dict[str, str]], Product | None]

    def fits(self, row: dict[str, str]) -> bool:
        return self.columns <= row.keys() and 0 < len(row[self.name_column]) <= _LONGEST_NAME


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
    """Replaces the stored table of each FDA file given, once all are read. Copies of one file are pooled."""
    files = [file for path in paths for file in _tables_at(path)]
    pooled: dict[str, Counter[Product]] = {}
    for file, products in files:
        pooled.setdefault(file.name, Counter()).update(products)
    tables: dict[str, NameTable] = {}
    # Importing is also how a damaged table is repaired.
    with suppress(LabelgapError):
        tables = read_fda_tables(home)
    write_fda_tables(home, tables | {name: compile_table(found) for name, found in pooled.items()})
    return DrugImport(tuple(file for file, _ in files))


_Table = tuple[ImportedFile, Counter[Product]]


def _tables_at(path: Path) -> list[_Table]:
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    tables = [table for file in files for table in _tables_in(file)]
    if not tables:
        raise BadInput(
            f"{path} holds neither Drugs@FDA's Products.txt nor the NDC directory's product.txt. "
            "Give one of them, as the FDA publishes it or saved as CSV, or the zip that it came in."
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
        gzipped = file.peek(2).startswith(b"\x1f\x8b")
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if gzipped else file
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
    numbered = enumerate(lines, start=1)
    for _, line in itertools.islice(numbered, _LINES_ABOVE_HEADER):
        for delimiter, layout in itertools.product(_DELIMITERS, _LAYOUTS):
            if layout.columns <= set(_column_names(header := _cells(line, delimiter))):
                rows = ((number, _cells(each, delimiter)) for number, each in numbered)
                return _read_rows(path, layout, header, rows)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    """The FDA uses tabs and quotes nothing. A spreadsheet that saves the file again does otherwise."""
    if delimiter == "\t":
        return [cell.strip().strip('"') for cell in line.split("\t")]
    try:
        # One line at a time, so that a stray quote cannot swallow the rows after it.
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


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


def _approved_product(row: dict[str, str]) -> Product | None:
    generic = row["ACTIVEINGREDIENT"]
    if not (ingredients := _ingredients(generic)):
        return None
    return Product(row["DRUGNAME"], generic, ingredients, _routes(row["FORM"].partition(";")[2]))


def _listed_product(row: dict[str, str]) -> Product | None:
    """A row of the NDC directory. None for homeopathics and allergens, whose names would hide drugs'."""
    kind, category = row["PRODUCTTYPENAME"].upper(), row.get("MARKETINGCATEGORYNAME", "").upper()
    if "HOMEOPATHIC" in category or _ALLERGEN.search(" ".join(row.values())):
        return None
    if not (ingredients := _ingredients(row["SUBSTANCENAME"] or row["NONPROPRIETARYNAME"])):
        return None
    return Product(
        name=f"{row['PROPRIETARYNAME']} {row.get('PROPRIETARYNAMESUFFIX', '')[:_LONGEST_NAME]}".strip(),
        generic=f"{row['NONPROPRIETARYNAME']} {row['SUBSTANCENAME']}",
        ingredients=ingredients,
        routes=_routes(row.get("ROUTENAME", "")),
        classes=_classes(row.get("PHARMCLASSES", "")),
        approved=category.startswith(("NDA", "ANDA")),
        prescription="OTC" not in kind,
        kit=not row["SUBSTANCENAME"],
    )


@lru_cache(maxsize=20_000)
def _ingredients(field: str) -> tuple[str, ...]:
    return ingredient_set([field])


@lru_cache(maxsize=2_000)
def _routes(field: str) -> tuple[str, ...]:
    return tuple(sorted({route for part in re.split("[;,]", field) if (route := normal_route(part))}))


@lru_cache(maxsize=5_000)
def _classes(field: str) -> tuple[str, ...]:
    """The established pharmacologic classes, out of "Antiarrhythmic [EPC],… [MoA]"."""
    tagged = (part.strip(", ") for part in field.split("]"))
    return tuple(part.removesuffix("[EPC").strip() for part in tagged if part.endswith("[EPC"))


_LAYOUTS = (
    FileColumns("Drugs@FDA", {"FORM", "DRUGNAME", "ACTIVEINGREDIENT"}, "DRUGNAME", _approved_product),
    FileColumns(
        "NDC directory",
        {"PRODUCTTYPENAME", "PROPRIETARYNAME", "NONPROPRIETARYNAME", "SUBSTANCENAME"},
        "PROPRIETARYNAME",
        _listed_product,
    ),
)
