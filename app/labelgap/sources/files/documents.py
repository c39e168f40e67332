"""Reads files and folders as documents."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import AnyStr

from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput
from labelgap.core.limits import PAGE_BYTES, PDF_BYTES
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.extract.main_text import PageText, main_text
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.sources.files.columns import ImportOptions
from labelgap.sources.files.opening import open_bytes, open_text, suffix, whole_bytes, whole_text
from labelgap.sources.files.records import RawDocument, raw_page, to_document
from labelgap.sources.files.ris import ris_records
from labelgap.sources.files.rows import HEADER_SEARCH_ROWS, BadRow, ColumnSpec
from labelgap.sources.files.table_records import TableRecords
from labelgap.sources.forums.page import PostSplitter
from labelgap.sources.forums.profiles import ForumProfile, shipped_profiles

_Entry = RawDocument | Document | BadRow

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
    for raw in _read(path, options):
        if not isinstance(raw, RawDocument):
            yield raw
        elif posts := _posts(raw, options, splitter):
            yield from posts
        else:
            document = to_document(raw, options, splitter.secret)
            yield document or BadRow(raw.file, raw.number, "It has no text.")


def _posts(raw: RawDocument, options: ImportOptions, splitter: PostSplitter) -> list[Document]:
    """The posts, if this is a page of a forum. `--kind page` keeps even that whole."""
    if not raw.tree or options.kind is Kind.PAGE:
        return []
    posts = splitter.posts(raw.tree, canonical_url(raw.url), raw.fetched)
    product = raw.drug.strip() or options.drug
    return [replace(post, kind=options.kind or post.kind, product=product) for post in posts]


def _read(path: Path, options: ImportOptions) -> Iterable[_Entry]:
    """Reads one file in the format that its ending names."""
    match suffix(path):
        case ".csv" | ".tsv" | ".tab" | ".jsonl" | ".ndjson" | ".json":
            return _table(path, options)
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            return _table(path, options)
        case ".html" | ".htm" | ".xhtml":
            return _page(path, main_text, whole_text(path, PAGE_BYTES))
        case ".pdf":
            return _page(path, pdf_text, whole_bytes(path, PDF_BYTES))
        case ".warc":
            from labelgap.sources.files.warc import archived_records

            return archived_records(path)
        case ".xml":
            return _pubmed(path, options)
        case ".ris":
            return ris_records(path)
        case ".txt" | ".text" | ".md":
            return _text(path, options)
    raise BadInput(f"The ending of {path} is not that of a known format. The formats are {_FORMATS}.")


def _page(path: Path, extract: Callable[[AnyStr], PageText], content: AnyStr) -> list[RawDocument]:
    with _errors_naming(path):
        return [raw_page(str(path), None, extract(content))]


def _table(path: Path, options: ImportOptions) -> Iterator[_Entry]:
    rows = iter(TableRecords(path, options))
    if not (first := next(rows, None)):
        raise BadInput(f"{path} has a header, but no rows below it.")
    return chain([first], rows)


def _pubmed(path: Path, options: ImportOptions) -> Iterator[_Entry]:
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


def _text(path: Path, options: ImportOptions) -> Iterable[_Entry]:
    """Reads a text file, which may turn out to be RIS or a table."""
    with open_text(path) as file:
        top = file.read(20_000)
    if "\0" in top:
        raise BadInput(f"{path} is not plain text. Save it again as UTF-8.")
    if _RIS_START.search(top):
        return ris_records(path)
    if options.columns or _has_header(top, options):
        return _table(path, options)
    kind = Kind.REVIEW if options.drug else Kind.NOTE
    return [RawDocument(str(path), None, kind, whole_text(path, PAGE_BYTES))]


def _has_header(top: str, options: ImportOptions) -> bool:
    """Whether a line near the top has two known column names. One alone could be a heading."""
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
