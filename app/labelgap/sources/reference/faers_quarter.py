"""The drugs, events and indications in one of the FDA's quarterly FAERS files."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from labelgap.core.characters import fda_text
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import FAERS_TABLE_BYTES, MB
from labelgap.sources.cleaning.text import clean
from labelgap.sources.files import Row, table_rows
from labelgap.sources.files.opening import first_bytes, read_line

_TABLE = re.compile(r"(DRUG|INDI|REAC)\d\dQ\d.*\.TXT")
_FLAT_COLUMNS = {"drug": ["drug", "drugname"], "event": ["AE", "pt", "event", "reaction"]}
_ADVICE = (
    "Give the FDA's quarterly ASCII zip, its unpacked folder, or a table with `drug` and `event` columns."
)

_File = Path | zipfile.Path


@dataclass
class FaersQuarter:
    """Names as FAERS spells them, in lower case."""

    drugs: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    # How many times each drug was given for each indication.
    indications: Counter[tuple[str, str]] = field(default_factory=Counter)


def read_quarter(path: Path) -> FaersQuarter:
    try:
        quarter = _read(path)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInput(f"{path} cannot be read: {cause}. Check the path, or download it again.") from None
    if not (quarter.drugs and quarter.events):
        raise BadInput(f"{path} lacks FAERS's drugs or its events. {_ADVICE}")
    return quarter


def _read(path: Path) -> FaersQuarter:
    if path.is_dir():
        return _from_tables(sorted(path.rglob("*")))
    if first_bytes(path, 2) == b"PK":
        with zipfile.ZipFile(path) as archive:
            if any(
                _TABLE.search(m.filename.upper()) and m.file_size > FAERS_TABLE_BYTES
                for m in archive.infolist()
            ):
                raise LimitExceeded(
                    f"A table in {path} unpacks to more than {FAERS_TABLE_BYTES // MB} MB. "
                    "If it is the FDA's own file, unpack it and give the folder."
                )
            return _from_tables([zipfile.Path(archive, name) for name in archive.namelist()])
    quarter = FaersQuarter()
    for row in table_rows(path, _FLAT_COLUMNS, advice=_ADVICE):
        if isinstance(row, Row) and row.text("drug") and row.text("event"):
            quarter.drugs.add(clean(row.text("drug")).lower())
            quarter.events.add(clean(row.text("event")).lower())
    return quarter


def _from_tables(files: Sequence[_File]) -> FaersQuarter:
    # Until 2014 there was no column of active ingredients.
    given = {
        (row.get("primaryid"), row.get("drug_seq")): name
        for row in _rows(files, "DRUG")
        if (name := row.get("prod_ai") or row.get("drugname"))
    }
    indications = Counter(
        (drug, row["indi_pt"])
        for row in _rows(files, "INDI")
        if row.get("indi_pt") and (drug := given.get((row.get("primaryid"), row.get("indi_drug_seq"))))
    )
    events = {row["pt"] for row in _rows(files, "REAC") if row.get("pt")}
    return FaersQuarter(set(given.values()), events, indications)


def _rows(files: Sequence[_File], table: str) -> Iterator[dict[str, str]]:
    for file in files:
        if (name := _TABLE.fullmatch(file.name.upper())) and name[1] == table:
            with file.open("rb") as stream:
                lines = _cells(stream)
                header = next(lines, [])
                yield from (dict(zip(header, cells, strict=False)) for cells in lines)


def _cells(stream: IO[bytes]) -> Iterator[list[str]]:
    """The FDA separates fields by "$" and quotes nothing."""
    text = fda_text(stream)
    while line := read_line(text):
        yield line.strip().lower().split("$")
