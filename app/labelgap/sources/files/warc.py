"""The pages in a web archive."""

from collections.abc import Iterator
from dataclasses import replace
from email.message import Message
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from labelgap.core.errors import BadInput
from labelgap.core.limits import PDF_BYTES
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.extract.fetched import page_text
from labelgap.sources.files.opening import open_bytes
from labelgap.sources.files.records import RawDocument, raw_page
from labelgap.sources.files.rows import BadRow
from labelgap.sources.net.fetcher import FetchedPage, UnreadablePage

_TYPES = ("text/html", "application/xhtml+xml", "application/pdf")


def archived_records(path: Path) -> Iterator[RawDocument | BadRow]:
    """Each HTML page or PDF that was fetched with success, with its place in the archive."""
    with open_bytes(path) as file:
        try:
            for number, record in enumerate(ArchiveIterator(file), start=1):
                if page := _page(record):
                    yield _found(str(path), number, page, record)
        except (ArchiveLoadFailed, ValueError) as error:
            raise BadInput(f"{path} is damaged, or is not a WARC file.") from error


def _found(file: str, number: int, page: FetchedPage, record: ArcWarcRecord) -> RawDocument | BadRow:
    try:
        read = page_text(page)
    except (BadInput, UnreadablePage) as error:
        return BadRow(file, number, f"{page.url}: {error}")
    # warcio hands over what there is of a record that was cut short.
    if record.raw_stream.read() == b"" and record.raw_stream.limit:
        return BadRow(file, number, "The file ends in the middle of this record. Copy it again.")
    fetched = parse_date(record.rec_headers.get_header("WARC-Date", ""))
    return replace(raw_page(file, number, read), url=page.url, fetched=fetched)


def _page(record: ArcWarcRecord) -> FetchedPage | None:
    http = record.http_headers
    fetched = record.rec_type == "response" and http and http.get_statuscode() == "200"
    url = canonical_url(record.rec_headers.get_header("WARC-Target-URI", ""))
    if not (url and (fetched or record.rec_type == "resource")):
        return None
    kind = Message()
    kind["Content-Type"] = (http or record.rec_headers).get_header("Content-Type", "")
    if kind.get_content_type() not in _TYPES:
        return None
    content = record.content_stream().read(PDF_BYTES + 1)
    return FetchedPage(url, kind.get_content_type(), kind.get_content_charset(""), content)
