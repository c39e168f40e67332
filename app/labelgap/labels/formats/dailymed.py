"""Parse a label saved as a web page: DailyMed's page, its print view, or any page with headings."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import replace

from dateutil import parser as dates
from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelgap.core.errors import BadInput
from labelgap.labels.formats.headings import HIGHLIGHTS
from labelgap.labels.formats.raw import RawLabel, RawSection
from labelgap.labels.formats.tables import simplify_tables
from labelgap.labels.formats.text import is_drug_facts, parse_text
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.extract.html_lines import Block, block_text, lay_out
from labelgap.sources.extract.html_tree import parse_html

_FOLDS = ".drug-label-sections"
_CONTROLS = ".close-toggle, .control-nav, a.tip, .Index, .DataElementsTables"
_DEPTHS = {f"h{level}": level for level in range(1, 7)}
_SET_ID = re.compile(r"setid=([0-9a-f-]{36})", re.IGNORECASE)
_VERSION = re.compile(r"(?<!\d)(\d{1,5})\s{0,80}\(current\)")
_MONTH_FIRST = re.compile(r"\b(\d\d?)/(?:(\d\d?)/)?(\d{4}|\d\d)\b")
_ORIGINAL = ("New Drug Application", "Biologic Licensing Application")


def parse_page(data: bytes) -> RawLabel:
    tree = parse_html(data)
    title = _text(tree.css_first("title")).removeprefix("DailyMed - ")
    root = tree.css_first(_FOLDS) or tree.body
    is_dailymeds = tree.css_first(f"{_FOLDS}, [data-sectioncode], .formItem")
    markup = data.lower().replace(b"\0", b"")
    if (is_dailymeds or b"<html" in markup) and b"</html>" not in markup:
        raise BadInput("The page is cut short. Save it again once it has finished loading.")
    if root is None or not is_dailymeds:
        return parse_text(block_text(root) if root else "", title)
    raw = _details(tree, title)
    parts = tuple(_parts(root))
    is_otc = raw.over_the_counter or any(is_drug_facts(part.title) for part in parts)
    return replace(raw, parts=parts, over_the_counter=is_otc)


def _details(tree: LexborHTMLParser, title: str) -> RawLabel:
    """The label without its sections: ingredients, maker, version and so on."""
    links = " ".join(link.attrs.get("href") or "" for link in tree.css("ul.tools a"))
    set_id = _SET_ID.search(links)
    version = _VERSION.search(" ".join(map(_text, tree.css("table.modal td"))))
    sources = "".join(_values(tree, "item code (source)"))
    repacks = tree.css_first(".DataElementsTables") and "(NDC:" in sources
    return RawLabel(
        title=title,
        parts=(),
        substances=tuple(_substances(tree)),
        names=(title,),
        routes=tuple(route for cell in _values(tree, "route of administration") for route in cell.split(",")),
        maker=_packager(tree),
        set_id=set_id[1] if set_id else None,
        version=version[1] if version else None,
        date=_date(_text(tree.css_first("#drug-information p.date, p.EffectiveDate"))),
        original=_text(tree.css_first("#marketing-status")) in _ORIGINAL and not repacks,
        over_the_counter="OTC" in "".join(_values(tree, "product type")),
        # The product tables come last. A browser that saves a half-loaded page still closes its tags.
        known_whole=tree.css_first(".formItem") is not None,
    )


def _parts(root: LexborNode) -> Iterator[RawSection]:
    _prepare(root)
    simplify_tables(root)
    layout = lay_out(root)
    lines = [line.text for line in layout.lines]
    headings = [block for block in layout.blocks if block.tag in _DEPTHS]
    edges = [*(block.start for block in headings), len(lines)]
    yield RawSection(0, "", "\n".join(lines[: edges[0]]))
    for block, end in zip(headings, edges[1:], strict=True):
        title = _title(" ".join(lines[block.start : block.end]))
        depth = 0 if "data-fold" in block.node.attrs else _DEPTHS[block.tag] - (root.tag == "body")
        yield RawSection(depth, title, "\n".join(lines[block.end : end]), _code(block))


def _prepare(root: LexborNode) -> None:
    """Drops the page's controls, and makes a heading of the link that unfolds each section."""
    for mark in root.css("sup, .Sup"):
        if mark.text()[:1].isalnum():
            mark.insert_before(" ")
            if mark.next and mark.next.text()[:1].isalpha():
                mark.insert_after(" ")
    for fold in root.css(f"{_FOLDS} > ul > li"):
        link, body = fold.css_first("a"), fold.css_first("div")
        if link and body and not body.css_matches(".Index, .DataElementsTables"):
            heading = LexborHTMLParser("<h1 data-fold></h1>").css_first("h1")
            assert heading is not None
            heading.insert_child(_text(link) or "SPL UNCLASSIFIED SECTION")
            (body.first_child or body).insert_before(heading)
        if link:
            link.remove()
    for control in reversed(root.css(_CONTROLS)):
        control.remove()


def _title(written: str) -> str:
    if written.startswith("HIGHLIGHTS OF"):
        return HIGHLIGHTS
    return "" if written.startswith("SPL UNCLASSIFIED") else written


def _code(heading: Block) -> str | None:
    attributes = heading.node.parent.attributes if heading.node.parent else {}
    is_boxed = "Warning" in (attributes.get("class") or "")
    return "boxed_warning" if is_boxed else attributes.get("data-sectioncode")


def _substances(tree: LexborHTMLParser) -> Iterator[str]:
    """The active ingredients. Newer pages have a table of them; older ones mark them "Active"."""
    for table in tree.css("table.formTablePetite, table.formTable"):
        heading, *rows = [line.split("\t") for line in block_text(table).split("\n")]
        if heading[0].startswith("Active Ingredient"):
            yield from (row[0].partition("(")[0] for row in rows if row[0] != "Ingredient Name")
        elif heading == ["INGREDIENTS"]:
            yield from (row[0].partition("(")[0] for row in rows if "Active" in row)


def _values(tree: LexborHTMLParser, name: str) -> Iterator[str]:
    for cell in tree.css("td.formLabel + td.formItem"):
        before = cell.prev
        while before and before.tag != "td":
            before = before.prev
        if _text(before).lower() == name:
            yield _text(cell)


def _packager(tree: LexborHTMLParser) -> str | None:
    items = (_text(item) for item in tree.css("ul.drug-information li"))
    return next((item.partition(":")[2].strip() for item in items if item.startswith("Packager:")), None)


def _date(written: str) -> datetime.date | None:
    """From "Updated 04/15", "Revised: 06/2007" or "Updated May 3, 2015"."""
    try:
        if found := _MONTH_FIRST.search(written):
            return parse_date("/".join(found.groups("1")), day_first=False)
        return dates.parse(written[:40].partition(" ")[2], default=datetime.datetime(2000, 1, 1)).date()
    except (ValueError, OverflowError):
        return None


def _text(node: LexborNode | None) -> str:
    return " ".join(node.text().split()) if node else ""
