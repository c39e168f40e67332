"""Reads files and folders as documents."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import AnyStr

from labelgap.core.characters import plain_characters
from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput
from labelgap.core.limits import PAGE_BYTES, PDF_BYTES
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.extract.main_text import PageText, main_text
from labelgap.sources.extract.papers import Paper
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.sources.files import medline, ris
from labelgap.sources.files.columns import ImportOptions
from labelgap.sources.files.opening import open_bytes, open_text, suffix, whole_bytes, whole_text
from labelgap.sources.files.pubmed_abstracts import abstract_list_papers, is_abstract_list
from labelgap.sources.files.records import RawDocument, raw_page, to_document
from labelgap.sources.files.rows import HEADER_SEARCH_ROWS, BadRow, ColumnSpec
from labelgap.sources.files.table_records import TableRecords
from labelgap.sources.forums.page import PostSplitter
from labelgap.sources.forums.profiles import ForumProfile, shipped_profiles

_Entry = RawDocument | Document | BadRow

_FORMATS = "CSV, TSV, Excel, JSON Lines, HTML, WARC, PDF, text, PubMed's own files, JATS and RIS"
# Enough to hold a first reference with hundreds of authors.
_TOP_CHARACTERS = 200_000
# Lists of references that would otherwise pass for one long note, and how each shows itself.
_UNREAD_LISTS = {
    "BibTeX": re.compile(r"^@(?:article|book|inproceedings)\{", re.MULTILINE | re.IGNORECASE),
    "EndNote's tagged text": re.compile(r"^%0 Journal Article", re.MULTILINE),
    "Web of Science's text": re.compile(r"^FN (?:Clarivate|Thomson)|^PT\tAU\t", re.MULTILINE),
    "Ovid's tagged text": re.compile(r"^ {0,8}UI  - \d", re.MULTILINE),
    "PubMed's summaries": re.compile(r"\A\s*1: .{1,2000}?\bPMID:\s+\d", re.DOTALL),
}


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
            yield (
                _unless_retracted(document, raw.file, raw.number)
                if document
                else BadRow(raw.file, raw.number, "It has no text.")
            )


def _unless_retracted(document: Document, file: str, number: int | None) -> Document | BadRow:
    if document.paper and document.paper.retracted:
        return BadRow(file, number, f"{document.key} is a retracted paper or a retraction.")
    return document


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
        case ".xml" | ".nxml":
            return _papers(path, _xml_papers(path), options)
        case ".nbib" | ".medline":
            return _papers(path, medline.medline_papers(path), options)
        case ".ris":
            return ris.ris_records(path)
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


def _papers(path: Path, papers: Iterable[tuple[int, Paper]], options: ImportOptions) -> Iterator[_Entry]:
    for number, paper in papers:
        document = replace(paper.document, kind=options.kind or Kind.PAPER, product=options.drug)
        if document.text:
            yield _unless_retracted(document, str(path), number)
        else:
            yield BadRow(str(path), number, f"{document.key} has no title or abstract.")


def _xml_papers(path: Path) -> Iterator[tuple[int, Paper]]:
    from labelgap.sources.extract import jats, pubmed_xml
    from labelgap.sources.extract.xml_records import root_tag

    with open_bytes(path) as file, _errors_naming(path):
        root = root_tag(file)
        if root not in (*jats.ROOTS, *pubmed_xml.ROOTS):
            raise BadInput(f"This XML is neither PubMed's nor a JATS article: it begins with <{root[:40]}>.")
        read = jats.read_articles if root in jats.ROOTS else pubmed_xml.read_papers
        yield from enumerate(read(file), start=1)


def _text(path: Path, options: ImportOptions) -> Iterable[_Entry]:
    """Reads a text file, which may turn out to be a list of papers or a table."""
    with open_text(path) as file:
        top = plain_characters(start := file.read(_TOP_CHARACTERS))
    if "\0" in start:
        raise BadInput(f"{path} is not plain text. Save it again as UTF-8.")
    if ris.START.search(top):
        return ris.ris_records(path)
    if medline.START.search(top):
        return _papers(path, medline.medline_papers(path), options)
    if is_abstract_list(top):
        return _papers(path, abstract_list_papers(path), options)
    if unread := next((name for name, sign in _UNREAD_LISTS.items() if sign.search(top)), None):
        raise BadInput(
            f"{path} is a list of references in a format that is not read ({unread}). "
            'Export them as RIS or, from PubMed, in the format "PubMed".'
        )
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
