"""Streams the records of an XML file, without fetching or expanding anything that it refers to."""

from collections.abc import Iterator, Sequence
from html.entities import html5
from typing import IO

from lxml import etree

from labelgap.core.errors import BadInput


def xml_records(
    file: IO[bytes], tags: Sequence[str], format_name: str, roots: Sequence[str] = ()
) -> Iterator[etree._Element]:
    """Each element with one of these tags, in constant memory.

    Raises BadInput where the file stops being XML, and if `roots` are given and its root is none of them.
    """
    records = etree.iterparse(file, tag=tags, resolve_entities=False, no_network=True, load_dtd=False)
    try:
        for _, record in records:
            _spell_out_entities(record)
            yield record
            record.clear()
            while (parent := record.getparent()) is not None and record.getprevious() is not None:
                del parent[0]
    except etree.XMLSyntaxError as error:
        raise BadInput(f"This is not well-formed {format_name} (line {error.lineno}).") from None
    if roots and (records.root is None or records.root.tag not in roots):
        raise BadInput(f"This XML is not {format_name.removesuffix(' XML')}'s: it has no {roots[0]}.")


def root_tag(file: IO[bytes]) -> str:
    """The name of the outermost element. It rewinds the file, and raises BadInput if that is not XML."""
    try:
        _, root = next(etree.iterparse(file, events=("start",), resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise BadInput(f"This is not well-formed XML (line {error.lineno}).") from None
    file.seek(0)
    return str(root.tag).rpartition("}")[2]


def text_of(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()


def _spell_out_entities(record: etree._Element) -> None:
    """Publishers write "&ndash;" and leave its meaning to a DTD. Any that HTML lacks is dropped."""
    for entity in record.iter(etree.Entity):
        entity.tail = html5.get((entity.text or "").removeprefix("&"), "") + (entity.tail or "")
    etree.strip_elements(record, etree.Entity, with_tail=False)
