"""Parse openFDA's JSON records, in which each section is one unbroken text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import IO, Any

import ijson

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.limits import LABEL_BYTES, MB
from labelgap.labels.formats.flat_text import split_at_numbers, tidy
from labelgap.labels.formats.headings import by_code, codes, wordings
from labelgap.labels.formats.raw import RawLabel, RawSection, compact_date
from labelgap.labels.formats.spl import parse_xml, product_title, spl_text

_UNCLASSIFIED = "spl_unclassified_section"
_DRUG_FACTS = ("purpose", "stop_use", "when_using", "do_not_use", "keep_out_of_reach_of_children")
_IS_REPLY = re.compile(rb'"(?:meta|results)"\s*:')
_SHORTEST_REPEAT = 30
# Real labels have a few dozen. Each is looked for in every other, so a crafted record could take hours.
_MOST_PIECES = 2_000


class _SizeLimited:
    """A stream that raises LimitExceeded when one record takes more bytes than a label may."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.taken = 0

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self.taken += len(data)
        if self.taken > LABEL_BYTES:
            limit = f"{LABEL_BYTES // MB} MB"
            raise LimitExceeded(f"It holds a record larger than the limit of {limit} for one label.")
        return data


def records(file: IO[bytes], head: bytes) -> Iterator[object]:
    """Streams a reply, a bulk file, a list of records or bare records. `head` is how the file begins."""
    prefix = "item" if head.startswith(b"[") else "results.item" if _IS_REPLY.search(head) else ""
    limited = _SizeLimited(file)
    try:
        for record in ijson.items(limited, prefix, multiple_values=True):
            limited.taken = 0
            yield record
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        raise BadInput("The JSON is damaged or cut short. Download it again.") from error


def parse_record(record: object) -> RawLabel:
    if not isinstance(record, dict):
        raise BadInput("It is not an openFDA label record.")
    block = record["openfda"] if isinstance(record.get("openfda"), dict) else {}
    brands, generics = _texts(block, "brand_name"), _texts(block, "generic_name")
    is_approved = any(number.startswith(("NDA", "BLA")) for number in _texts(block, "application_number"))
    return RawLabel(
        title=product_title(brands, generics),
        parts=tuple(_parts(record)),
        substances=_texts(block, "substance_name"),
        names=generics + brands,
        product_data=" ".join(_texts(record, "spl_product_data_elements")),
        routes=_texts(block, "route"),
        maker=_first(block, "manufacturer_name"),
        set_id=_first(record, "set_id") or _first(block, "spl_set_id"),
        version=_first(record, "version"),
        date=compact_date(_first(record, "effective_time")),
        original=is_approved and block.get("is_original_packager") in ([True], True),
        over_the_counter="adverse_reactions" not in record and any(field in record for field in _DRUG_FACTS),
    )


def _parts(record: dict[str, Any]) -> Iterator[RawSection]:
    # Fields come in no order, so an unclassified one must not be read as going on from another.
    fields = [_UNCLASSIFIED, *(code for code in codes() if code in record)]
    parts = [RawSection(0, "", text, field) for field in fields for text in _with_tables(record, field)]
    parts = list({part.text: part for part in sorted(parts, key=_is_main)}.values())
    _require_few(parts)
    inner = [part for part in parts if any(_contains(other, part) for other in parts)]
    for part in parts:
        if part not in inner:
            yield from _with_subsections(part, inner)


def _is_main(part: RawSection) -> bool:
    heading = by_code(part.code)
    return heading is not None and heading.main


def _contains(outer: RawSection, inner: RawSection) -> bool:
    """Whether one text repeats another. openFDA gives a subsection both in its section and alone."""
    may_hold = _is_main(outer) or outer.code in (_UNCLASSIFIED, "pregnancy")
    return may_hold and _SHORTEST_REPEAT < len(inner.text) < len(outer.text) and inner.text in outer.text


def _with_subsections(part: RawSection, inner: list[RawSection]) -> Iterator[RawSection]:
    """A section, split where each of the repeated subsections `inner` stands in it."""
    section = _with_title(part)
    if section.title[:1].isdigit():
        yield from split_at_numbers(section)
        return
    held = [(section.text.find(part.text), part) for part in inner if part.text in section.text]
    done = 0
    for start, part in sorted(held, key=lambda pair: (pair[0], -len(pair[1].text))):
        if start >= done:
            yield replace(section, text=section.text[done:start].strip())
            yield _with_title(replace(part, depth=1))
            done = start + len(part.text)
    yield replace(section, text=section.text[done:].strip())


def _with_title(part: RawSection) -> RawSection:
    """Moves the heading that a text begins with into its title. Drug Facts keep theirs in the text."""
    match = None if part.code in _DRUG_FACTS else _leading_heading().match(part.text)
    # A list of recent changes begins with the heading of the section that changed.
    if match and part.code != "recent_major_changes":
        return replace(part, title=match["title"], text=part.text[match.end() :])
    return part


@cache
def _leading_heading() -> re.Pattern[str]:
    titles = "|".join(map(re.escape, wordings()))
    return re.compile(rf"(?P<title>(?:\d{{1,2}}[.\d]{{0,3}} )?(?i:{titles}))(?::?\n|:? (?![a-z])|:?$)")


def _with_tables(record: dict[str, Any], field: str) -> list[str]:
    """A field's texts, with rows in place of each table's flattened cells."""
    texts = [tidy(text) for text in _texts(record, field)]
    tables = _texts(record, f"{field}_table")
    _require_few([*texts, *tables])
    for flat, rows in map(_table, tables):
        at = next((at for at, text in enumerate(texts) if flat in text), None)
        if at is None:
            texts[-1:] = ["\n".join([*texts[-1:], rows])]
        elif flat:
            texts[at] = texts[at].replace(flat, f"\n{rows}\n", 1)
    return [tidy(text) for text in texts] if tables else texts


def _table(markup: str) -> tuple[str, str]:
    """A table as openFDA flattens it, and as rows."""
    try:
        table = parse_xml(markup.encode())
    except BadInput:
        # Its cells are in the section's text all the same.
        return "", ""
    return " ".join(" ".join(table.itertext()).split()), spl_text(table)


def _require_few(pieces: list[Any]) -> None:
    if len(pieces) > _MOST_PIECES:
        raise LimitExceeded(f"It has more than the limit of {_MOST_PIECES:,} sections or tables.")


def _texts(record: dict[str, Any], field: str) -> tuple[str, ...]:
    value = record.get(field)
    items = value if isinstance(value, list) else [value]
    return tuple(str(item) for item in items if isinstance(item, str | int) and str(item).strip())


def _first(record: dict[str, Any], field: str) -> str | None:
    return next(iter(_texts(record, field)), None)
