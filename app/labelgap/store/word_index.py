"""Which words and products occur in which stretches of the documents, so that a scan can skip the rest.

The ids are cut into blocks, and each block into stretches. A block is indexed once its last id is given, and
the database drops its index when one of its documents is deleted, so that no erased word stays.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ahocorasick_rs import AhoCorasick
from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, Row, Table, func, select
from sqlmodel import Field, SQLModel

from labelgap.store.database.connection import Database

STRETCH_IDS, STRETCHES = 128, 64
# A set of a block's stretches is a number with one bit for each, stored in this many bytes.
_SET_BYTES = STRETCHES // 8
_WORD = re.compile(r"[^\W_]+")


class WordBlockRow(SQLModel, table=True):
    __tablename__ = "word_block"

    last_id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    first_id: int
    # JSON that gives each product's set of stretches.
    products: str
    # Each run of letters and digits in the texts, in lower case, one a line.
    words: str
    # Each word's set of stretches, in the same order.
    places: bytes


_BLOCKS = SQLModel.metadata.tables[WordBlockRow.__tablename__]


class WordIndex:
    def __init__(self, database: Database, documents: Table) -> None:
        self._database = database
        self._documents = documents.c

    def update(self) -> None:
        """Indexes the full blocks that have no index."""
        with self._database.reading() as connection:
            newest = connection.scalar(select(func.max(self._documents.id))) or 0
            indexed = set(connection.scalars(select(_BLOCKS.c.last_id)))
        size = STRETCH_IDS * STRETCHES
        for last in sorted(set(range(size, newest + 1, size)) - indexed):
            self._index(range(last - size + 1, last + 1))

    def skippable(
        self, connection: Connection, after: int, sieve: AhoCorasick, is_wanted: Callable[[str], bool]
    ) -> Iterator[range]:
        """The stretches of ids, in order, that have no wanted product and no word that the sieve matches."""
        query = select(_BLOCKS).where(_BLOCKS.c.last_id > after).order_by(_BLOCKS.c.last_id)
        for block in connection.execute(query.execution_options(yield_per=10)):
            wanted = 0
            for places in _matching(block, sieve, is_wanted):
                wanted |= places
            for number, start in enumerate(range(block.first_id, block.last_id + 1, STRETCH_IDS)):
                if not wanted >> number & 1:
                    yield range(start, start + STRETCH_IDS)

    def _index(self, ids: range) -> None:
        words: dict[str, int] = defaultdict(int)
        products: dict[str, int] = defaultdict(int)
        texts, count = select(self._documents.product, self._documents.text), 0
        with self._database.reading() as connection:
            for number, start in enumerate(ids[::STRETCH_IDS]):
                rows = connection.execute(texts.where(self._among(range(start, start + STRETCH_IDS)))).all()
                bit, count = 1 << number, count + len(rows)
                for word in _words(text for _, text in rows):
                    words[word] |= bit
                for product in filter(None, (product for product, _ in rows)):
                    products[product] |= bit
        block = {
            "last_id": ids[-1],
            "first_id": ids[0],
            "products": to_json(products).decode(),
            "words": "\n".join(words),
            "places": b"".join(places.to_bytes(_SET_BYTES) for places in words.values()),
        }
        with self._database.writing() as connection:
            # A document may have been erased meanwhile.
            if connection.scalar(select(func.count()).where(self._among(ids))) == count:
                connection.execute(self._database.insert(_BLOCKS).on_conflict_do_nothing(), block)

    def _among(self, ids: range) -> ColumnElement[bool]:
        return self._documents.id.between(ids[0], ids[-1])


def _words(texts: Iterable[str]) -> set[str]:
    # Splitting at spaces is far quicker than the pattern, and leaves it only what differs.
    pieces = {piece for text in texts for piece in text.lower().split()}
    return set(_WORD.findall(" ".join(pieces)))


def _matching(block: Row[Any], sieve: AhoCorasick, is_wanted: Callable[[str], bool]) -> Iterator[int]:
    """The set of stretches of each wanted product and each matching word."""
    yield from (places for product, places in from_json(block.products).items() if is_wanted(product))
    line, counted_to = 0, 0
    for _, start, _ in sieve.find_matches_as_indexes(block.words):
        line, counted_to = line + block.words.count("\n", counted_to, start), start
        yield int.from_bytes(block.places[line * _SET_BYTES : (line + 1) * _SET_BYTES])
