"""Erase documents, and all that was derived from them, in one transaction."""

import json
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ahocorasick_rs import AhoCorasick
from sqlalchemy import Connection, func, or_, select
from sqlmodel import SQLModel

from labelgap.core.document import Document
from labelgap.core.errors import Busy
from labelgap.core.masking import masked, private_url
from labelgap.store import blocks, results
from labelgap.store.database.connection import Database, Repository, chunks
from labelgap.store.runs import RunStatus, delete_unused_results

_TABLES = SQLModel.metadata.tables
# Takes a stored report's fields. Gives them without the documents, or None if those don't affect it.
Rewrite = Callable[[dict[str, Any]], dict[str, Any] | None]


@dataclass(frozen=True, slots=True)
class Erasure:
    # Unmasked.
    documents: Sequence[Document]
    # The block-list digests of an author or a site to block as well.
    digests: Collection[str]
    # The keys of the drugs that the documents are about.
    drugs: Collection[str]
    # False for documents that were only loaded by mistake, and may be loaded again.
    block_documents: bool = True
    # Documents that stay but may lose some of their text, whose wordings must go too.
    revised: Sequence[Document] = ()


class Eraser(Repository):
    def keys_named(self, key_or_url: str) -> list[str]:
        """The keys of the documents with this key or URL. Personal details in a URL are ignored."""
        table, plain = _TABLES["document"], private_url(key_or_url)
        named = or_(table.c.key == key_or_url, table.c.url.is_not(None))
        with self._database.reading() as connection:
            rows = connection.execute(select(table.c.key, table.c.url).where(named))
            return [key for key, url in rows if key == key_or_url or private_url(url) == plain]

    def keys_by_digest(self, digest: str) -> list[str]:
        """The keys of the documents from the author or site that has this block-list digest."""
        table = _TABLES["document"]
        with self._database.reading() as connection:
            rows = connection.execute(select(table.c.key, table.c.url, table.c.author))
            return [key for key, url, author in rows if digest in blocks.site_and_author_digests(url, author)]

    def erase(self, erasure: Erasure, rewrite: Rewrite) -> int:
        """Erases and blocks the documents, and returns how many stored runs had to be rewritten."""
        blocked = erasure.documents if erasure.block_documents else ()
        digests = {*erasure.digests, *(mark for d in blocked for mark in blocks.document_digests(d))}
        keys = [document.key for document in erasure.documents]
        rewrites, texts = _Rewrites(self._database, rewrite), _lowered([*erasure.documents, *erasure.revised])
        with self._database.reading() as connection:
            rewrites.prepare(connection)
        with self._database.writing() as connection:
            _require_no_live_run(connection)
            if marks := [{"mark": mark} for mark in digests]:
                connection.execute(self._database.insert(blocks.TABLE).on_conflict_do_nothing(), marks)
            _delete(connection, "document", "key", keys)
            _delete(connection, "upload_document", "document", keys)
            _delete_wordings(connection, texts)
            connection.execute(_TABLES["derived"].delete())
            _delete_crawls(connection, erasure.digests)
            _delete_background_counts(connection, erasure.drugs)
            return rewrites.store(connection)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Wraps work that reads documents and fills the caches, but is no run, and so holds up no erasure.

        If anything was erased meanwhile, this empties the caches that may have its words, and raises Busy.
        """
        block_list = blocks.BlockList(self._database)
        before = block_list.version()
        try:
            yield
        finally:
            if block_list.version() != before:
                if not self._database.read_only:
                    with self._database.writing() as connection:
                        connection.execute(_TABLES["wording"].delete())
                        connection.execute(_TABLES["derived"].delete())
                    self._database.overwrite_deleted()
                raise Busy("A document was erased meanwhile, so this result was not kept. Try again.")


def _require_no_live_run(connection: Connection) -> None:
    """Raises Busy during a run, which would store what it has already read of the documents."""
    runs = _TABLES["run"]
    live = select(runs.c.drug).where(runs.c.status == RunStatus.RUNNING, runs.c.lease > time.time())
    if drug := connection.scalar(live):
        raise Busy(f"A run on {drug} is in progress, so nothing was erased. Try again when it has ended.")


def _delete(connection: Connection, table_name: str, column: str, values: Sequence[str]) -> None:
    table = _TABLES[table_name]
    for chunk in chunks(values):
        connection.execute(table.delete().where(table.c[column].in_(chunk)))


def _lowered(documents: Sequence[Document]) -> set[str]:
    """All that a wording may have been taken from."""
    return {f"{d.text}\n{d.condition or ''}".lower() for each in documents for d in (each, masked(each))}


def _delete_wordings(connection: Connection, texts: Collection[str]) -> None:
    """Deletes the cached wordings that occur in the texts. A run remakes those that it needs."""
    wordings = list(filter(None, connection.scalars(select(_TABLES["wording"].c.wording).distinct())))
    search = AhoCorasick(wordings)
    held = {found for text in texts for found in search.find_matches_as_strings(text, overlapping=True)}
    _delete(connection, "wording", "wording", list(held))


def _delete_crawls(connection: Connection, digests: Collection[str]) -> None:
    sites = connection.scalars(select(_TABLES["crawl"].c.site).distinct())
    gone = [
        site for site in sites if not blocks.site_and_author_digests(f"//{site}", None).isdisjoint(digests)
    ]
    _delete(connection, "crawl", "site", gone)


def _delete_background_counts(connection: Connection, drugs: Collection[str]) -> None:
    """Deletes these drugs' counts until the next screening, as one document's share is unknown."""
    table = _TABLES["background"]
    for row in connection.execute(select(table.c.id, table.c.data)).all():
        kept = {drug: counts for drug, counts in json.loads(row.data).items() if drug not in drugs}
        connection.execute(table.update().where(table.c.id == row.id).values(data=json.dumps(kept)))


class _Rewrites:
    """The stored results without the erased documents. Working them out is slow, and needs no write lock."""

    def __init__(self, database: Database, rewrite: Rewrite) -> None:
        self._database, self._rewrite = database, rewrite
        self._seen: set[str] = set()
        # By the old digest. None for a damaged result, which may cite anything and so is deleted.
        self._changed: dict[str, results.Packed | None] = {}

    def prepare(self, connection: Connection) -> None:
        """Rewrites, in memory, the results that it has not seen yet."""
        runs, stored = _TABLES["run"], results.TABLE
        searched = select(func.max(runs.c.searched)).where(runs.c.result == stored.c.digest).scalar_subquery()
        for digest in set(connection.scalars(select(stored.c.digest))) - self._seen:
            self._seen.add(digest)
            query = select(stored.c.data, searched).where(stored.c.digest == digest)
            data, created = connection.execute(query).one()
            if (report := results.unpacked(data)) is None:
                self._changed[digest] = None
            elif created and (rewritten := self._rewrite(report | {"created": created})):
                self._changed[digest] = results.packed(rewritten)

    def store(self, connection: Connection) -> int:
        """Returns how many runs were changed."""
        self.prepare(connection)
        runs = _TABLES["run"]
        # Looked up first, since one result's rewrite may be the very same as another result.
        ids = {
            old: connection.scalars(select(runs.c.id).where(runs.c.result == old)).all()
            for old in self._changed
        }
        for old, new in self._changed.items():
            changed = runs.update().values(result=new and new.digest, erasures=runs.c.erasures + 1)
            for chunk in chunks(ids[old]):
                connection.execute(changed.where(runs.c.id.in_(chunk)))
            if new:
                results.save(self._database, connection, new)
        delete_unused_results(connection)
        return sum(map(len, ids.values()))
