"""Read labels from the user's files. The format is told by the content, not by the name."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, cast

from labelgap.core.characters import encoding_of
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.label import Label
from labelgap.core.limits import LABEL_BYTES, MB
from labelgap.drugs.catalog import Catalog
from labelgap.labels.formats.assembly import assemble
from labelgap.labels.formats.dailymed import parse_page
from labelgap.labels.formats.openfda import parse_record, records
from labelgap.labels.formats.raw import RawLabel
from labelgap.labels.formats.spl import parse_spl
from labelgap.labels.formats.text import parse_text
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.sources.files.opening import first_bytes, open_bytes, whole_bytes, whole_text

_HEAD_BYTES = 4096
# Labels shrink about tenfold.
_MOST_SHRINKAGE = 200
_ZIP_FAILURES = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)
_JSON = re.compile(rb"\{|\[\s*[^A-Za-z\s]")
_PAGE_MARKS = (b"<!doctype html", b"<html", b"<body", b"<head")

# Where in its file a label is, and how to parse it.
_Entry = tuple[str, Callable[[], RawLabel]]


def read_labels(path: Path, catalog: Catalog, drug: Drug | None = None) -> Iterator[Label]:
    """The usable labels in a file. Raises BadInput if there is none, or if the file breaks off."""
    refusal: BadInput | None = None
    any_read = False
    for found in read_each(path, catalog, drug):
        if isinstance(found, Label):
            any_read = True
            yield found
        else:
            refusal = refusal or found
    if refusal and not any_read:
        raise refusal


def read_each(path: Path, catalog: Catalog, drug: Drug | None = None) -> Iterator[Label | BadInput]:
    """Each label in a file, or why it was refused. Raises BadInput when the file itself cannot be read."""
    place = None
    try:
        for place, parse in _entries(path):
            try:
                yield assemble(parse(), catalog, drug)
            except BadInput as error:
                yield _located(error, f"{path}{place}")
    except BadInput as error:
        raise error if str(path) in str(error) else _located(error, str(path)) from None
    if place is None:
        raise BadInput(f"{path} holds no label. Give SPL XML, openFDA JSON, a DailyMed page, a PDF or text.")


def labels_in_zip(content: bytes, catalog: Catalog) -> list[Label]:
    """Raises BadInput if it is no zip, or a label in it cannot be read."""
    return [assemble(parse(), catalog) for _, parse in _zipped(BytesIO(content), nested=True)]


def _located(error: BadInput, where: str) -> BadInput:
    return type(error)(f"{where}: {error}")


def _entries(path: Path) -> Iterator[_Entry]:
    head = _opening(first_bytes(path, _HEAD_BYTES))
    if head.startswith(b"PK"):
        with open_bytes(path) as file:
            yield from _zipped(file, nested=False)
    elif _JSON.match(head):
        with open_bytes(path) as file:
            yield from _records(file)
    elif head.startswith(b"%PDF"):
        page = pdf_text(whole_bytes(path, LABEL_BYTES))
        yield "", partial(parse_text, page.text, page.title)
    elif head.startswith(b"<"):
        is_page = any(mark in head.lower() for mark in _PAGE_MARKS) or b"hl7-org" not in head
        yield "", partial(parse_page if is_page else parse_spl, whole_bytes(path, LABEL_BYTES))
    elif head:
        yield "", partial(parse_text, whole_text(path, LABEL_BYTES))


def _opening(head: bytes) -> bytes:
    """A file's first characters as ASCII, past any byte order mark and blank lines."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()


def _records(file: IO[bytes]) -> Iterator[_Entry]:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    as_utf8 = codecs.EncodedFile(file, "utf_8", encoding_of(file, LABEL_BYTES) or "utf_8")
    for number, record in enumerate(records(cast(IO[bytes], as_utf8), _opening(head)), start=1):
        yield f", record {number}", partial(parse_record, record)


def _zipped(file: IO[bytes], *, nested: bool) -> Iterator[_Entry]:
    try:
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                if not member.filename.startswith("__MACOSX"):
                    inside = _member(archive, member, nested=nested)
                    yield from ((f", {member.filename!r}{place}", parse) for place, parse in inside)
    except _ZIP_FAILURES as error:
        raise BadInput("The zip is damaged, cut short or encrypted. Download it again.") from error


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, *, nested: bool) -> Iterator[_Entry]:
    """The labels in one file of a zip. DailyMed's releases are zips of zips, each with one XML file."""
    ending = Path(member.filename).suffix.lower()
    if ending not in (".xml", ".json", ".zip") or (nested and ending == ".zip"):
        return
    if member.file_size > max(MB, _MOST_SHRINKAGE * member.compress_size):
        raise LimitExceeded(
            f"{member.filename!r} unpacks to over {_MOST_SHRINKAGE} times its size, as no label does."
        )
    with archive.open(member) as file:
        if ending == ".json":
            yield from _records(file)
        elif ending == ".zip":
            yield from _zipped(file, nested=True)
        else:
            yield "", partial(_limited_spl, file.read(LABEL_BYTES + 1))


def _limited_spl(data: bytes) -> RawLabel:
    if len(data) > LABEL_BYTES:
        raise LimitExceeded(f"It is larger than the limit of {LABEL_BYTES // MB} MB for one label.")
    return parse_spl(data)
