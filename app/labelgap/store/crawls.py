"""What each crawl has done and has yet to do, so that it can stop at any moment and go on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

from sqlalchemy import func, select
from sqlmodel import Field, Index, SQLModel

from labelgap.core.document import site_of
from labelgap.store.database.connection import Database


class CrawlRow(SQLModel, table=True):
    __tablename__ = "crawl"
    __table_args__ = (
        Index("ix_crawl_waiting", "start", "waiting", "id"),
        Index("ix_crawl_url", "start", "url", unique=True),
    )

    id: int | None = Field(default=None, primary_key=True)
    # The address that the crawl was given.
    start: str
    site: str
    url: str
    waiting: bool
    stamp: str
    cursor: str
    guesses: int


_TABLE = SQLModel.metadata.tables[CrawlRow.__tablename__]


@dataclass(frozen=True, slots=True)
class CrawlTarget:
    """A list, or a thread with all its pages."""

    url: str
    waiting: bool = True
    # What its row in a list looked like.
    stamp: str = ""
    # Where to go on in a thread. Empty for a list, and for what has not been read yet.
    cursor: str = ""
    # How many guessed links lead here.
    guesses: int = 0


_COLUMNS = [_TABLE.c[field.name] for field in fields(CrawlTarget)]


class Crawls:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, start: str, urls: Sequence[str]) -> dict[str, CrawlTarget]:
        query = select(*_COLUMNS).where(_TABLE.c.start == start, _TABLE.c.url.in_(urls))
        with self._database.reading() as connection:
            return {row.url: CrawlTarget(*row) for row in connection.execute(query)}

    def save(self, start: str, targets: Sequence[CrawlTarget]) -> None:
        """In one transaction, so that a list is never done while its links are unrecorded."""
        rows = [asdict(target) | {"start": start, "site": site_of(target.url)} for target in targets]
        added = self._database.insert(_TABLE)
        changes = {column.name: added.excluded[column.name] for column in _COLUMNS}
        with self._database.writing() as connection:
            connection.execute(
                added.on_conflict_do_update(index_elements=["start", "url"], set_=changes), rows
            )

    def next_waiting(self, start: str, passed_over: Sequence[str]) -> CrawlTarget | None:
        """The one that was first saved last, so that unfinished work comes before lists read again."""
        query = select(*_COLUMNS).where(
            _TABLE.c.start == start, _TABLE.c.waiting.is_(True), _TABLE.c.url.not_in(passed_over)
        )
        with self._database.reading() as connection:
            row = connection.execute(query.order_by(_TABLE.c.id.desc()).limit(1)).first()
        return CrawlTarget(*row) if row else None

    def count_waiting(self, start: str) -> int:
        query = select(func.count()).where(_TABLE.c.start == start, _TABLE.c.waiting.is_(True))
        with self._database.reading() as connection:
            return connection.scalar(query) or 0

    def start_over(self, start: str) -> None:
        with self._database.writing() as connection:
            connection.execute(_TABLE.delete().where(_TABLE.c.start == start))
