"""The public texts that the shipped network is fitted on, without those that it is scored on."""

import csv
import gzip
import json
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

from ahocorasick_rs import AhoCorasick

from labelgap.core.digest import digest
from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput
from labelgap.sources.cleaning.text import clean
from labelgap.sources.extract.main_text import main_text
from labelgap_training.data import required

Row = dict[str, Any]

# Reviews whose id starts so are kept for scoring.
HELD_OUT = "0"
# In letters and digits. A scored text is known by its opening, since it may be cut from a longer one.
OPENING, SHORTEST_OPENING = 120, 50


class Scored:
    """The texts in a folder of scoring cases, known by id and by wording."""

    def __init__(self, cases: Path) -> None:
        rows = [row for file in sorted(cases.glob("*.jsonl")) for row in json_lines(file) if "id" in row]
        if not rows:
            raise BadInput(f"{cases} holds no scoring cases, so they cannot be kept out of training.")
        self._ids = {row["id"] for row in rows}
        self._whole = {_letters(_body(row)) for row in rows}
        self._openings = AhoCorasick(
            [text[:OPENING] for text in self._whole if len(text) >= SHORTEST_OPENING]
        )

    def holds(self, id_: str, text: str) -> bool:
        letters = _letters(text)
        return (
            id_ in self._ids
            or letters in self._whole
            or bool(self._openings.find_matches_as_indexes(letters))
        )


class Texts:
    """Documents by their id in the collection."""

    def __init__(self, data: Path) -> None:
        self._folder = data / "text"
        self._scored = Scored(data / "cases")

    def reviews(self, ids: Container[str]) -> dict[str, Document]:
        rows = (row for row in self.review_rows() if row["id"] in ids and not row["id"].startswith(HELD_OUT))
        return self.unscored(rows, Kind.REVIEW)

    def review_rows(self) -> Iterator[Row]:
        with gzip.open(required(self._folder / "reviews.csv.gz"), "rt", encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)

    def abstracts(self) -> dict[str, Document]:
        return self.unscored(map(paper_row, json_lines(self._folder / "abstracts.jsonl.gz")), Kind.PAPER)

    def pages(self) -> dict[str, Document]:
        files = (self._folder / name for name in ("drug_pages.jsonl.gz", "news.jsonl.gz"))
        return self.unscored((row for file in files for row in json_lines(file)), Kind.PAGE)

    def unscored(self, rows: Iterable[Row], kind: Kind) -> dict[str, Document]:
        found = ((row["id"], document(row, kind)) for row in rows)
        return {id_: text for id_, text in found if not self._scored.holds(id_, text.text)}


def document(row: Row, kind: Kind) -> Document:
    text, product, condition = _body(row), row.get("drug"), clean(row.get("condition", "")) or None
    return Document(
        f"hash:{digest(text, product, condition)}", kind, text, product=product, condition=condition
    )


def paper_row(row: Row) -> Row:
    return {"id": row["pmid"], "text": f"{row['title']}\n{row['abstract'] or ''}"}


def json_lines(file: Path) -> Iterator[Row]:
    with (gzip.open if file.suffix == ".gz" else open)(required(file), "rb") as lines:
        yield from map(json.loads, lines)


def _body(row: Row) -> str:
    return clean(row["text"] if "text" in row else main_text(row["html"]).text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
