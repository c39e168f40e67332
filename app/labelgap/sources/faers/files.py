"""Sort the paths given to `import faers` into quarters, tables and lists of deleted cases."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import IO

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import FAERS_TABLE_BYTES, MB
from labelgap.sources.files.opening import first_bytes, open_bytes, suffix

ADVICE = (
    "Give the FDA's quarterly zip or its unpacked folder, an export of the FAERS dashboard, "
    "or a table with `case`, `drug` and `event` columns."
)
_ASCII = re.compile(r"(DEMO|DRUG|INDI|OUTC|REAC|RPSR|THER|STAT)(\d\dQ\d).*\.TXT(\.GZ)?")
_XML = re.compile(r".*ADR\d\dQ\d.*\.XML(\.GZ)?")
# The FDA has called them DELETE22Q3.txt, ADR20Q3DeletedCases.txt and AllDeletedCases.txt.
_DELETED = re.compile(r"(DELE.*|.*DELETED.*)\.TXT(\.GZ)?")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl")


class Layout(Enum):
    ASCII = auto()
    XML = auto()
    TABLE = auto()
    DELETED = auto()


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk, or a member of the zip at `path`."""

    path: Path
    member: str | None = None

    @property
    def name(self) -> str:
        return re.split(r"[/\\]", self.member)[-1] if self.member else self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            with open_bytes(self.path) as stream:
                yield stream
        else:
            with _archive(self.path) as archive, archive.open(self.member) as stream:
                yield stream


@dataclass(frozen=True, slots=True)
class Batch:
    """The files that are read together: the tables of one ASCII quarter, or else a single file."""

    layout: Layout
    name: str
    files: list[File]


def batches(paths: Sequence[Path]) -> list[Batch]:
    """What there is to import at these paths. Raises BadInput for a path that holds nothing of FAERS."""
    quarters: dict[tuple[Path, str], list[File]] = defaultdict(list)
    others = []
    for path in paths:
        if not (files := list(_files(path))):
            raise BadInput(f"{path} holds none of FAERS's files. {ADVICE}")
        for file in files:
            if table := _ASCII.fullmatch(file.name.upper()):
                quarters[file.path if file.member else file.path.parent, table[2]].append(file)
            else:
                others.append(Batch(_layout(file.name) or Layout.TABLE, file.name, [file]))
    return [*(Batch(Layout.ASCII, f"20{tag}", files) for (_, tag), files in quarters.items()), *others]


def _files(path: Path) -> Iterator[File]:
    if path.is_dir():
        for file in sorted(path.rglob("[!.]*")):
            if file.is_file() and (_layout(file.name) or suffix(file) in (".zip", *_TABLE_SUFFIXES)):
                yield from _files(file)
    elif first_bytes(path, 2) == b"PK" and suffix(path) != ".xlsx":
        yield from _members(path)
    else:
        yield File(path)


def _members(path: Path) -> list[File]:
    with _archive(path) as archive:
        sizes = {File(path, member.filename): member.file_size for member in archive.infolist()}
    files = [file for file in sizes if _layout(file.name)]
    if any(sizes[file] > FAERS_TABLE_BYTES for file in files):
        raise LimitExceeded(
            f"A table in {path} unpacks to more than {FAERS_TABLE_BYTES // MB} MB. "
            "If it is the FDA's own file, unpack it and give the folder."
        )
    return files


def _layout(name: str) -> Layout | None:
    patterns = {Layout.ASCII: _ASCII, Layout.XML: _XML, Layout.DELETED: _DELETED}
    found = (layout for layout, pattern in patterns.items() if pattern.fullmatch(name.upper()))
    return None if name.startswith(".") else next(found, None)


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{path} cannot be read: {error}. Download it again.") from None
