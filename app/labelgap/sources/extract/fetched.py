"""Takes the text out of a fetched page. It goes by the bytes, since servers often state the wrong type."""

import codecs
import re

from charset_normalizer import from_bytes

from labelgap.sources.extract.main_text import PageText, main_text
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.sources.net.fetcher import FetchedPage, UnreadablePage

_MARKUP = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_PDF_START = re.compile(rb"\s*%PDF-")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def page_text(page: FetchedPage) -> PageText:
    """The text of HTML, a PDF or plain text. Raises UnreadablePage for anything else."""
    if _PDF_START.match(page.content[:1024]):
        return pdf_text(page.content)
    refuse_binary(page)
    if is_html(page):
        return main_text(page.html())
    return PageText(None, str(from_bytes(page.content).best() or ""))


def is_html(page: FetchedPage) -> bool:
    start = page.content[:1024]
    return not _PDF_START.match(start) and bool("html" in page.media_type or _MARKUP.search(start))


def refuse_binary(page: FetchedPage) -> None:
    start = page.content[:1024]
    if len(_CONTROL_BYTE.findall(start)) > 2 and not start.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        raise UnreadablePage("is not HTML, PDF or plain text")
