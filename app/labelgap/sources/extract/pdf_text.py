"""The text of a PDF, with its printed lines put back together as paragraphs."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import MB, PDF_BYTES, PDF_PAGES
from labelgap.sources.extract.main_text import PageText

# PDFium keeps global state, so only one thread may be inside it.
_PDFIUM = threading.Lock()
# PDFium joins a word that was hyphenated at the end of a line, and leaves this where the hyphen was.
_BROKEN_WORD = re.compile(r"\b(\w{1,40}+)[\ufffe\x02](\w{1,40})")
_COMPOUND = re.compile(r"\b\w{1,40}+-\w{1,40}")
_ITEM = re.compile(r"[•▪■●○◦‣·\ue000-\uf8ff]|[-–*] |\(?\d{1,2}[.)] |\d{1,2}(?:\.\d{1,2})* [A-Z]")
_SENTENCE_END = re.compile(r"[.!?:][\"”’)\]]?$")
_FIGURE = re.compile(r"[(<>≤≥]?[\d.,]+%?\)?")
_FILE_NAME = re.compile(r"\.(?:docx?|pdf|indd|qxd|rtf)$|^untitled", re.IGNORECASE)
_MARGIN_LINES = 2


def pdf_text(data: bytes) -> PageText:
    """A PDF's title and text. It gives no date, since a PDF records only when the file was made.

    Raises BadInput for a PDF that is encrypted, damaged, scanned or past the limits.
    """
    if len(data) > PDF_BYTES:
        raise LimitExceeded(f"The PDF is larger than the limit of {PDF_BYTES // MB} MB.")
    title, printed = _read_pages(data)
    if not any(page.strip() for page in printed):
        raise BadInput("The PDF holds no text, so it is probably a scan. Run OCR on it first.")
    pages = _without_margins([_lines(page) for page in _unhyphenated(printed)])
    return PageText(None if _FILE_NAME.search(title) else title or None, "\n".join(_paragraphs(pages)))


def _read_pages(data: bytes) -> tuple[str, list[str]]:
    """The title, and the text of each page."""
    import pypdfium2

    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as pdf:
                if len(pdf) > PDF_PAGES:
                    raise LimitExceeded(f"The PDF has {len(pdf):,} pages; the limit is {PDF_PAGES:,}.")
                pages = []
                for page in pdf:
                    with closing(page), closing(page.get_textpage()) as text:
                        pages.append(text.get_text_range())
                return " ".join(pdf.get_metadata_value("Title").split()), pages
        except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
            if "password" in str(error).lower() or "security" in str(error).lower():
                raise BadInput("The PDF is encrypted. Save a copy without the password.") from error
            raise BadInput("The PDF is damaged, or is not a PDF. Download or save it again.") from error


def _unhyphenated(pages: list[str]) -> list[str]:
    """Joins words that a line's end split. The hyphen stays if the word has it elsewhere too."""
    compounds = {compound.lower() for page in pages for compound in _COMPOUND.findall(page)}

    def whole(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        return hyphenated if hyphenated.lower() in compounds or not word[2].islower() else word[1] + word[2]

    return [_BROKEN_WORD.sub(whole, page) for page in pages]


def _lines(page: str) -> list[str]:
    return [" ".join(line.split()) for line in page.splitlines() if line.strip()]


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """The pages without running heads and page numbers, which would land in the middle of sentences."""
    seen = Counter(shape for page in pages for shape in set(_margins(page).values()))
    running = {shape for shape, count in seen.items() if count >= max(3, len(pages) / 3)}
    kept = []
    for page in pages:
        margins = _margins(page)
        kept.append([line for place, line in enumerate(page) if margins.get(place) not in running])
    return kept if any(kept) else pages


def _margins(page: list[str]) -> dict[int, str]:
    """The first and last lines of a page by their place, with any number made the same."""
    places = range(len(page))
    return {at: re.sub(r"\d+", "0", page[at]) for at in (*places[:_MARGIN_LINES], *places[-_MARGIN_LINES:])}


def _paragraphs(pages: list[list[str]]) -> Iterator[str]:
    paragraph: list[str] = []
    for page in filter(None, pages):
        width = _column_width(page)
        for line in page:
            if paragraph and not _continues(paragraph[-1], line, width):
                yield " ".join(paragraph)
                paragraph = []
            paragraph.append(line)
    yield " ".join(paragraph)


def _column_width(page: list[str]) -> int:
    """How many characters a full line holds. A page of short lines is a list, and none of them is full."""
    return max(40, sorted(map(len, page))[len(page) * 3 // 4])


def _continues(before: str, line: str, width: int) -> bool:
    """Whether `line` belongs to the same paragraph as the line before it."""
    if _ITEM.match(line) or _is_table_row(before):
        return False
    if _SENTENCE_END.search(before[-2:]):
        # Lines that PDFium joined at a hyphen are about two widths long.
        last_part = len(before) if len(before) < 1.3 * width else len(before) - width
        return line[0].islower() or last_part > 0.9 * width
    return len(before) > (0.45 if line[0].islower() else 0.75) * width or before.endswith(",")


def _is_table_row(line: str) -> bool:
    last = line.rsplit(maxsplit=2)[1:]
    return len(last) == 2 and all(_FIGURE.fullmatch(word) and word[-1] not in ",." for word in last)
