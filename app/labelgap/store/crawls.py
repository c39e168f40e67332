"""The visited and waiting pages of each forum crawl, so that an interrupted crawl can go on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

from sqlalchemy import func, select
from sqlmodel import Field, Index, SQLModel

from labelgap.core.document import site_of
from labelgap.store.database.connection import Repository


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
    """Something to crawl: a page that lists threads, or a thread with all its pages."""

    url: str
    waiting: bool = True
    # How the thread's row looked in its list. A change means that it has new posts.
    stamp: str = ""
    # Where to resume in a thread. Empty for a list, and for a thread that has not been read yet.
    cursor: str = ""
    # How many of the links that led here were guesses.
    guesses: int = 0


_COLUMNS = [_TABLE.c[field.name] for field in fields(CrawlTarget)]


class Crawls(Repository):
    def get(self, start: str, urls: Sequence[str]) -> dict[str, CrawlTarget]:
        query = select(*_COLUMNS).where(_TABLE.c.start == start, _TABLE.c.url.in_(urls))
        return {row.url: CrawlTarget(*row) for row in self._database.rows(query)}

    def save(self, start: str, targets: Sequence[CrawlTarget]) -> None:
        """Adds or updates the targets in one transaction, so that a list is never done without its links."""
        rows = [asdict(target) | {"start": start, "site": site_of(target.url)} for target in targets]
        added = self._database.insert(_TABLE)
        changes = {column.name: added.excluded[column.name] for column in _COLUMNS}
        self._database.write(added.on_conflict_do_update(index_elements=["start", "url"], set_=changes), rows)

    def next_waiting(self, start: str, passed_over: Sequence[str]) -> CrawlTarget | None:
        """The waiting target that was added last, so that unfinished work comes before re-read lists."""
        query = select(*_COLUMNS).where(
            _TABLE.c.start == start, _TABLE.c.waiting.is_(True), _TABLE.c.url.not_in(passed_over)
        )
        row = self._database.first(query.order_by(_TABLE.c.id.desc()).limit(1))
        return CrawlTarget(*row) if row else None

    def count_waiting(self, start: str) -> int:
        query = select(func.count()).where(_TABLE.c.start == start, _TABLE.c.waiting.is_(True))
        return self._database.value(query) or 0

    def start_over(self, start: str) -> None:
        self._database.write(_TABLE.delete().where(_TABLE.c.start == start))
