"""Reads files and folders as documents."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput
from labelgap.core.limits import PAGE_BYTES, PDF_BYTES
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.extract.main_text import main_text
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.sources.files.columns import ImportOptions
from labelgap.sources.files.opening import open_bytes, open_text, suffix, whole_bytes, whole_text
from labelgap.sources.files.records import RawDocument, to_document
from labelgap.sources.files.ris import ris_records
from labelgap.sources.files.rows import HEADER_SEARCH_ROWS, BadRow, ColumnSpec
from labelgap.sources.files.table_records import TableRecords
from labelgap.sources.forums.profiles import ForumProfile, shipped_profiles
from labelgap.sources.forums.splitting import PostSplitter

# Each reader gives what it finds with its place: the file and, if the file holds many, a number.
_Found = tuple[str, int | None, RawDocument] | Document | BadRow
_Reader = Callable[[Path, ImportOptions], Iterator[_Found]]

_RIS_START = re.compile(r"^TY  ?- ", re.MULTILINE)
_FORMATS = "CSV, TSV, Excel, JSON Lines, HTML, WARC, PDF, text, PubMed XML and RIS"


def read_documents(
    paths: Iterable[Path], options: ImportOptions, secret: bytes, profiles: Sequence[ForumProfile] = ()
) -> Iterator[Document | BadRow]:
    """Every document in these files and folders, and everything that had to be passed over.

    A file that cannot be read raises BadInput if it is the only path; among others it is a BadRow.
    """
    paths, splitter = list(paths), PostSplitter(secret, profiles or shipped_profiles())
    for file in [file for path in paths for file in files_in(path)]:
        try:
            yield from _documents(file, options, splitter)
        except BadInput as error:
            if paths == [file]:
                raise
            yield BadRow(str(file), None, str(error))


def files_in(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise BadInput(f"There is no file or folder {path}.")
    files = sorted(file for file in path.rglob("*") if file.is_file() and not _is_clutter(file, path))
    if not files:
        raise BadInput(f"The folder {path} holds no files.")
    return files


def _is_clutter(file: Path, folder: Path) -> bool:
    """Hidden files, Office's lock files, and the folder of images that a browser saves beside a page."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(folder).parts)
    page = file.parent.name.removesuffix("_files")
    beside_page = page != file.parent.name and any(
        (file.parent.parent / f"{page}{ending}").exists() for ending in (".html", ".htm")
    )
    return hidden or beside_page or file.name.lower() in ("thumbs.db", "desktop.ini")


def _documents(path: Path, options: ImportOptions, splitter: PostSplitter) -> Iterator[Document | BadRow]:
    for found in _reader(path)(path, options):
        if isinstance(found, tuple):
            file, number, record = found
            if posts := _posts(record, options, splitter):
                yield from posts
            else:
                yield to_document(record, options, splitter.secret) or BadRow(file, number, "It has no text.")
        else:
            yield found


def _posts(record: RawDocument, options: ImportOptions, splitter: PostSplitter) -> list[Document]:
    """Empty unless the record is a page of a forum. `--kind page` keeps even that whole."""
    if not record.html or options.kind is Kind.PAGE:
        return []
    posts = splitter.posts(record.html, canonical_url(record.url), record.fetched)
    product = record.drug.strip() or options.drug
    return [replace(post, kind=options.kind or post.kind, product=product) for post in posts]


def _reader(path: Path) -> _Reader:
    match suffix(path):
        case ".csv" | ".tsv" | ".tab" | ".jsonl" | ".ndjson" | ".json":
            return _table
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            return _table
        case ".html" | ".htm" | ".xhtml":
            return _page
        case ".warc":
            return _archive
        case ".pdf":
            return _pdf
        case ".xml":
            return _pubmed
        case ".ris":
            return _ris
        case ".txt" | ".text" | ".md":
            return _text
    raise BadInput(f"The ending of {path} is not that of a known format. The formats are {_FORMATS}.")


def _table(path: Path, options: ImportOptions) -> Iterator[_Found]:
    found = None
    for found in TableRecords(path, options):
        yield found if isinstance(found, BadRow) else (found[0].file, found[0].number, found[1])
    if found is None:
        raise BadInput(f"{path} has a header, but no rows below it.")


def _page(path: Path, options: ImportOptions) -> Iterator[_Found]:
    html = whole_text(path, PAGE_BYTES)
    with _errors_naming(path):
        page = main_text(html)
    yield str(path), None, RawDocument(Kind.PAGE, page.text, page.title or "", date=page.date, html=html)


def _pdf(path: Path, options: ImportOptions) -> Iterator[_Found]:
    data = whole_bytes(path, PDF_BYTES)
    with _errors_naming(path):
        page = pdf_text(data)
    yield str(path), None, RawDocument(Kind.PAGE, page.text, page.title or "")


def _archive(path: Path, options: ImportOptions) -> Iterator[_Found]:
    from labelgap.sources.files.warc import archived_records

    return archived_records(path)


def _pubmed(path: Path, options: ImportOptions) -> Iterator[_Found]:
    from labelgap.sources.extract.pubmed_xml import read_papers

    with open_bytes(path) as file, _errors_naming(path):
        for number, paper in enumerate(read_papers(file), start=1):
            document = paper.document
            if paper.retracted:
                yield BadRow(str(path), number, f"{document.key} is a retracted paper or a retraction.")
            elif not document.text:
                yield BadRow(str(path), number, f"{document.key} has no title or abstract.")
            else:
                yield replace(document, kind=options.kind or document.kind, product=options.drug)


def _ris(path: Path, options: ImportOptions) -> Iterator[_Found]:
    return ((str(path), number, record) for number, record in ris_records(path))


def _text(path: Path, options: ImportOptions) -> Iterator[_Found]:
    """Spreadsheets and reference managers save as ".txt" too."""
    with open_text(path) as file:
        top = file.read(20_000)
    if "\0" in top:
        raise BadInput(f"{path} is not plain text. Save it again as UTF-8.")
    if _RIS_START.search(top):
        return _ris(path, options)
    if options.columns or _has_header(top, options):
        return _table(path, options)
    kind = Kind.REVIEW if options.drug else Kind.NOTE
    return iter([(str(path), None, RawDocument(kind, whole_text(path, PAGE_BYTES)))])


def _has_header(top: str, options: ImportOptions) -> bool:
    """Two known names in a row of cells: one alone could be a heading."""
    wanted = ColumnSpec(options.wanted_columns(), options.text_fields(), "")
    rows = [re.split(r"[\t|]|[,;](?! )", line) for line in top.splitlines()[:HEADER_SEARCH_ROWS]]
    found = wanted.find_header(rows)
    return found is not None and len(found[1].places) > 1


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Adds the file's name to the errors of readers that see only its content."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from error
