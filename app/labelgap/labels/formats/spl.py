"""Parse Structured Product Labeling (SPL), the XML that makers send to the FDA."""

from collections.abc import Iterator
from html import escape

from lxml import etree
from lxml.etree import _Element as Element

from labelgap.core.errors import BadInput
from labelgap.labels.formats.headings import HIGHLIGHTS
from labelgap.labels.formats.raw import RawLabel, RawSection, compact_date
from labelgap.labels.formats.tables import simplify_tables
from labelgap.sources.extract.html_lines import block_text
from labelgap.sources.extract.html_tree import parse_html

_SPL = {"s": "urn:hl7-org:v3"}
_OVER_THE_COUNTER = "34390-5"
_PRODUCT = ".//s:subject/s:manufacturedProduct"
_ACTIVE = ".//s:ingredient[starts-with(@classCode, 'ACTI')]/s:ingredientSubstance/s:name"
_SPANS = ("colspan", "rowspan")
_HTML_TAGS = {
    **{tag: tag for tag in ("table", "thead", "tbody", "tfoot", "tr", "td", "th")},
    **dict.fromkeys(("paragraph", "list", "item", "renderMultiMedia"), "div"),
    "footnote": "aside",
}


def parse_spl(data: bytes) -> RawLabel:
    root = parse_xml(data)
    if root.tag != "{urn:hl7-org:v3}document":
        raise BadInput("It is XML, but not an SPL label. Download the label's XML from DailyMed.")
    brands = _found(root, f"{_PRODUCT}/*/s:name")
    generics = _found(root, f"{_PRODUCT}/*/s:asEntityWithGeneric/s:genericMedicine/s:name")
    heading = _line(root.find("s:title", _SPL))
    return RawLabel(
        title=product_title(brands, generics) or heading,
        parts=tuple(_parts(root.find("s:component/s:structuredBody", _SPL), 0)),
        substances=_found(root, _ACTIVE) or _found(root, ".//s:activeIngredientSubstance/s:name"),
        names=(*generics, *brands, heading),
        # A kit's parts include swabs, whose route is not the drug's.
        routes=_found(root, f"{_PRODUCT}/s:consumedIn//s:routeCode/@displayName")
        or _found(root, ".//s:routeCode/@displayName"),
        maker=_first(root, "s:author//s:representedOrganization/s:name"),
        set_id=_first(root, "s:setId/@root"),
        version=_first(root, "s:versionNumber/@value"),
        date=compact_date(_first(root, "s:effectiveTime/@value")),
        original=_is_original(root),
        over_the_counter=_first(root, "s:code/@code") == _OVER_THE_COUNTER,
    )


def product_title(brands: tuple[str, ...], generics: tuple[str, ...]) -> str:
    """The brand, followed by the generic name where that says more."""
    if brands and generics and brands[0].lower() not in generics[0].lower():
        return f"{brands[0]} ({generics[0].lower()})"
    return next(iter(generics + brands), "")


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        message = f"The XML is damaged or cut short at line {error.lineno}. Download it again."
        raise BadInput(message) from error
    if next(root.iter(etree.Entity), None) is not None:
        raise BadInput(
            "The XML uses entities of its own, which no SPL label does. Download it from DailyMed."
        )
    return root


def spl_text(element: Element | None) -> str:
    """The text of SPL's paragraphs, lists and tables, laid out as that of a page."""
    body = None if element is None else parse_html(_html(element)).body
    if body is None:
        return ""
    simplify_tables(body)
    return block_text(body)


def _html(element: Element) -> str:
    name = str(element.tag).rpartition("}")[2]
    inner = escape(element.text or "") + "".join(_html(child) + escape(child.tail or "") for child in element)
    if name == "br":
        return "<br>"
    if name == "caption":
        # In a list item it is the bullet; in a table, the parser moves it above the rows.
        parent = element.getparent()
        is_bullet = parent is not None and str(parent.tag).endswith("item")
        return f"{inner} " if is_bullet else f"<div>{inner}</div>"
    if name == "sup":
        # A footnote's letter must not join the word before it, nor the one after.
        after = " " * (element.tail or "")[:1].isalpha()
        return f" {inner}{after}" if inner[:1].isalnum() else inner
    if tag := _HTML_TAGS.get(name):
        spans = "".join(f' {key}="{escape(element.get(key, ""))}"' for key in _SPANS if element.get(key))
        return f"<{tag}{spans}>{inner}</{tag}>"
    return f"{inner} " if _lost_its_space(element) else inner


def _lost_its_space(element: Element) -> bool:
    """Whether a space is missing after this element. Some tools drop it after bold or italics."""
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else None
    is_indented = (before or "").rstrip(" \t").endswith("\n")
    return is_indented and len(element.text or "") > 1 and (element.tail or "")[:1].isalnum()


def _parts(parent: Element | None, depth: int) -> Iterator[RawSection]:
    for section in () if parent is None else parent.iterfind("s:component/s:section", _SPL):
        title, text = _line(section.find("s:title", _SPL)), spl_text(section.find("s:text", _SPL))
        yield RawSection(depth, title, text, _first(section, "s:code/@code"))
        yield from _parts(section, depth + 1)
        for excerpt in section.iterfind("s:excerpt/s:highlight/s:text", _SPL):
            yield RawSection(depth + 1, HIGHLIGHTS, spl_text(excerpt))


def _is_original(root: Element) -> bool:
    """Whether it is the approval holder's own label. A repackager's names the product it repacks."""
    categories = _found(root, ".//s:approval/s:code/@displayName")
    repacks = _found(root, ".//s:asEquivalentEntity//s:code/@code")
    return not repacks and any(category.upper() in ("NDA", "BLA") for category in categories)


def _line(element: Element | None) -> str:
    return " ".join(spl_text(element).split())


def _found(element: Element, path: str) -> tuple[str, ...]:
    """The distinct texts or attribute values at a path."""
    hits: list[Element | str] = element.xpath(path, namespaces=_SPL)
    texts = (hit if isinstance(hit, str) else " ".join(hit.itertext()) for hit in hits)
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))


def _first(element: Element, path: str) -> str | None:
    return next(iter(_found(element, path)), None)
