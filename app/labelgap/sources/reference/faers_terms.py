"""Stores what the kernel method needs of FAERS: its drugs, its effects, and what each drug is taken for."""

import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter, ValidationError

from labelgap.core.characters import fda_text
from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.files import write_whole
from labelgap.core.limits import FAERS_TABLE_BYTES, MB
from labelgap.drugs.catalog import Catalog
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.relations.liu_chen import FaersTerms
from labelgap.sources.cleaning.text import clean
from labelgap.sources.files import Row, table_rows
from labelgap.sources.files.opening import first_bytes, read_line

# Reporters put all sorts in the indication field, and each entry kept here hides an effect.
LEAST_CASES, LEAST_SHARE = 2, 0.01
_NO_INDICATION = ("unknown indication", "off label use", "ill-defined disorder")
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


def import_faers(
    paths: Sequence[Path], home: Path, catalog: Catalog, vocabulary: Vocabulary, normaliser: Normaliser
) -> FaersTerms:
    """Reads quarterly files, and then replaces the terms that are stored in the home with theirs."""
    quarters = [_read_quarter(path) for path in paths]
    keys = {name: _drug_key(name, catalog) for quarter in quarters for name in quarter.drugs}
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, indication), count in (entry for quarter in quarters for entry in quarter.indications.items()):
        if not indication.endswith(_NO_INDICATION):
            given[keys[name]][indication] += count
    usual = {drug: terms for drug, counts in given.items() if (terms := _usual(counts))}
    asked = sorted(set[str]().union(*(quarter.events for quarter in quarters), *usual.values()))
    meanings = zip(asked, normaliser.effects(asked, clinical=True), strict=True)
    ids = {term: [vocabulary.base(effect).id for effect in effects] for term, effects in meanings}
    indications = {drug: _ids(terms, ids) for drug, terms in usual.items()}
    loaded = FaersTerms(frozenset(keys.values()), _ids(asked, ids), indications)
    write_whole(terms_file(home), TypeAdapter(FaersTerms).dump_json(loaded).decode())
    return loaded


def load_faers(home: Path) -> FaersTerms:
    file = terms_file(home)
    try:
        return TypeAdapter(FaersTerms).validate_json(file.read_bytes()) if file.exists() else FaersTerms()
    except ValidationError:
        raise BadInput(f"{file} is damaged. Delete it, or run `labelgap import faers` again.") from None


def terms_file(home: Path) -> Path:
    return home / "faers" / "terms.json"


def _drug_key(name: str, catalog: Catalog) -> str:
    """FAERS puts a backslash between the ingredients of a combination."""
    parts = ((part, catalog.lookup(part)) for part in name.split("\\"))
    return drug_key(each for part, drug in parts for each in (drug.ingredients if drug else (part,)))


def _usual(counts: Counter[str]) -> list[str]:
    least = max(LEAST_CASES, LEAST_SHARE * counts.total())
    return [term for term, count in counts.items() if count >= least]


def _ids(terms: Iterable[str], ids: Mapping[str, list[str]]) -> frozenset[str]:
    return frozenset(id_ for term in terms for id_ in ids[term])


def _read_quarter(path: Path) -> FaersQuarter:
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
