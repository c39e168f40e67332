"""Write a printable document as a Word file. Its look is in named styles, so that it can be edited."""

import datetime
import io
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.table import Table as WordTable
from docx.text.paragraph import Paragraph as WordParagraph

from labelgap.review.export.content import CONTROLS
from labelgap.review.export.printing.blocks import Facts, Heading, Paragraph, Printable, Table, Text, spans

_INK, _MUTED, _ACCENT, _RULE = "1D2326", "596267", "17665F", "D5D7D1"
_MARGIN, _WIDTH = Inches(0.75), Inches(7)
_NAME_SHARE = 16
# Points of type, of space before and of space after; colour; bold.
_PARAGRAPH_STYLES = {
    "Normal": (9.5, 0, 4, _INK, False),
    "Subtitle": (9.5, 0, 0, _ACCENT, True),
    "Title": (19, 0, 7, _INK, True),
    "Heading 1": (11.5, 12, 5, _ACCENT, True),
    "Heading 2": (10.5, 11, 3, _INK, True),
    "Small Print": (8.5, 3, 4, _MUTED, False),
    "Notice": (9.5, 4, 4, _INK, False),
    "Quote": (9.5, 2, 4, _INK, False),
    "Bibliography": (8.5, 0, 2, _INK, False),
    "Fact": (9.5, 0, 2, _INK, False),
    "Small Fact": (8.5, 0, 2, _INK, False),
    "Table Text": (8.5, 2, 2, _INK, False),
    "Table Heading": (8.5, 4, 2, _MUTED, True),
    "Table Note": (8.5, 0, 3, "454D51", False),
    "Footer": (7.5, 0, 0, _MUTED, False),
}
_STYLE_OF = {
    "plain": "Normal",
    "small": "Small Print",
    "notice": "Notice",
    "quote": "Quote",
    "reference": "Bibliography",
}
_SPAN_COLOURS = {"muted": _MUTED, "alert": "A52A2A"}


def word_file(document: Printable) -> bytes:
    word = docx.Document()
    _set_styles(word)
    _set_page(word, document)
    _write(word.add_paragraph(), document.kind, "Subtitle")
    _write(word.add_paragraph(), document.title, "Title")
    for block in document.blocks:
        match block:
            case Heading():
                _write(word.add_paragraph(), block.text, f"Heading {block.level - 1}")
            case Paragraph():
                _write(word.add_paragraph(), block.text, _STYLE_OF[block.style])
            case Facts():
                _add_facts(word, block)
            case Table():
                _add_table(word, block)
    file = io.BytesIO()
    word.save(file)
    return file.getvalue()


def _write(paragraph: WordParagraph, text: Text, style: str) -> None:
    # By its id, since python-docx searches all the styles to look up a name.
    paragraph._p.style = style.replace(" ", "")
    for span in spans(text):
        run = paragraph.add_run(CONTROLS.sub("", span.text))
        if span.style in ("strong", "alert", "muted"):
            run.bold = span.style != "muted"
        if colour := _ACCENT if span.web_link else _SPAN_COLOURS.get(span.style):
            run.font.color.rgb = RGBColor.from_string(colour)
        if span.style == "marked":
            run._r.get_or_add_rPr().append(_element("shd", val="clear", fill="FFE9A6"))
        if span.web_link:
            link = _element("hyperlink")
            link.set(qn("r:id"), paragraph.part.relate_to(span.web_link, RELATIONSHIP_TYPE.HYPERLINK, True))
            paragraph._p.append(link)
            link.append(run._r)


def _add_facts(word: Document, facts: Facts) -> None:
    """Paragraphs with a hanging indent, which are easier to edit than a table."""
    for name, value in facts.rows:
        paragraph = word.add_paragraph()
        paragraph.add_run(f"{CONTROLS.sub('', name)}\t").font.color.rgb = RGBColor.from_string(_MUTED)
        _write(paragraph, value, "Small Fact" if facts.style == "small" else "Fact")


def _add_table(word: Document, table: Table) -> None:
    grid = word.add_table(0, len(table.columns))
    grid.autofit = False
    # The look of a table comes after its margins, and Word insists on that order.
    margins = _element(
        "tblCellMar", _element("left", w="0", type="dxa"), _element("right", w="100", type="dxa")
    )
    grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for column, share in zip(grid.columns, table.columns.values(), strict=True):
        column.width = Pt(_WIDTH.pt * share / 100)
    _add_row(grid, list(table.columns), "Table Heading", rule=_MUTED, stays=True).append(
        _element("tblHeader")
    )
    for row in table.rows:
        _add_row(
            grid, list(row.cells), "Table Text", rule=None if row.below else _RULE, stays=bool(row.below)
        )
        if row.below:
            _add_row(grid, ["", row.below], "Table Note", rule=_RULE, stays=False)


def _add_row(grid: WordTable, texts: list[Text], style: str, *, rule: str | None, stays: bool) -> Any:
    """The last text takes the columns that are left. `stays` keeps the row on the next row's page."""
    row = grid.add_row()  # type: ignore[no-untyped-call]
    cells = row.cells
    for spare in cells[len(texts) :]:
        row._tr.remove(spare._tc)
    last = cells[len(texts) - 1]
    last.width = Pt(sum(cell.width.pt for cell in cells[len(texts) - 1 :] if cell.width))
    last._tc.grid_span = len(cells) - len(texts) + 1
    for cell, text in zip(cells, texts, strict=False):
        _write(cell.paragraphs[0], text, style)
        cell.paragraphs[0].paragraph_format.keep_with_next = stays or None
        if rule:
            cell._tc.get_or_add_tcPr().append(_element("tcBorders", _line("bottom", rule, 4, 0)))
    properties = row._tr.get_or_add_trPr()
    properties.append(_element("cantSplit"))
    return properties


def _set_styles(word: Document) -> None:
    """Replaces the looks of python-docx's template, which are those of an old Word."""
    edges = {
        "Heading 1": [_element("pBdr", _line("bottom", _ACCENT, 6, 2))],
        "Quote": [_element("pBdr", _line("left", _RULE, 12, 6))],
        "Notice": [
            _element("pBdr", _line("left", "8A4506", 18, 6)),
            _element("shd", val="clear", fill="FDEED8"),
        ],
    }
    for name, (size, before, after, colour, bold) in _PARAGRAPH_STYLES.items():
        style: Any = (
            word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        )
        style.element.remove_all("w:rPr", "w:pPr")
        style.element.get_or_add_pPr().extend(edges.get(name, []))
        style.font.name, style.font.size, style.font.bold = "Arial", Pt(size), bold
        style.font.color.rgb = RGBColor.from_string(colour)
        look = style.paragraph_format
        look.space_before, look.space_after, look.line_spacing = Pt(before), Pt(after), 1.08
        if name.startswith("Heading"):
            look.keep_with_next = True
            style.element.pPr.append(_element("outlineLvl", val=str(int(name[-1]) - 1)))
    names = _WIDTH.pt * _NAME_SHARE / 100
    indents: dict[str, tuple[float, float]] = {
        "Quote": (8, 0),
        "Notice": (8, 0),
        "Bibliography": (13, -13),
    }
    indents |= dict.fromkeys(("Fact", "Small Fact"), (names, -names))
    for name, (left, first) in indents.items():
        look = word.styles[name].paragraph_format
        look.left_indent, look.first_line_indent = Pt(left), Pt(first)


def _set_page(word: Document, document: Printable) -> None:
    page = word.sections[0]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    page.footer_distance = Inches(0.45)
    footer = page.footer.paragraphs[0]
    footer.paragraph_format.tab_stops.add_tab_stop(_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for words, field in ((f"{document.footer}\tPage ", "PAGE"), (" of ", "NUMPAGES")):
        _write(footer, words, "Footer")
        footer._p.append(_element("fldSimple", footer.add_run("1")._r, instr=field))
    # Without this, Word opens the file in its mode for old documents.
    for setting in word.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    about = word.core_properties
    # Word allows 255 characters in each.
    about.title, about.author = (CONTROLS.sub("", text)[:255] for text in (document.title, document.author))
    about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)


def _line(side: str, colour: str, eighths_of_a_point: int, gap: int) -> Any:
    return _element(side, val="single", sz=str(eighths_of_a_point), space=str(gap), color=colour)


def _element(tag: str, *children: Any, **attributes: str) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    element.extend(children)
    return element
