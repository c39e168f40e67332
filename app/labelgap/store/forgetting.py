"""Erase documents, and all that was derived from them, in one transaction."""

import json
import time
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick
from sqlalchemy import Connection, or_, select
from sqlmodel import SQLModel

from labelgap.core.document import Document
from labelgap.core.errors import Busy
from labelgap.core.masking import masked, private_url
from labelgap.store import blocks
from labelgap.store.database.connection import Repository, chunks
from labelgap.store.runs import RunStatus

_TABLES = SQLModel.metadata.tables
# Takes a stored report and the id that it is to have. Gives it without the documents, or None if unchanged.
Rewrite = Callable[[str, str], str | None]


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
        with self._database.writing() as connection:
            _require_no_live_run(connection)
            connection.execute(
                self._database.insert(blocks.TABLE).on_conflict_do_nothing(), [{"mark": m} for m in digests]
            )
            _delete(connection, "document", "key", keys)
            _delete(connection, "upload_document", "document", keys)
            _delete_wordings(connection, erasure.documents)
            connection.execute(_TABLES["derived"].delete())
            _delete_crawls(connection, erasure.digests)
            _delete_background_counts(connection, erasure.drugs)
            return _rewrite_runs(connection, rewrite)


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


def _delete_wordings(connection: Connection, documents: Sequence[Document]) -> None:
    """Deletes the cached wordings that occur in the documents. A run remakes those that it needs."""
    wordings = list(filter(None, connection.scalars(select(_TABLES["wording"].c.wording).distinct())))
    search = AhoCorasick(wordings)
    texts = {f"{d.text}\n{d.condition or ''}".lower() for each in documents for d in (each, masked(each))}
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


def _rewrite_runs(connection: Connection, rewrite: Rewrite) -> int:
    """Rewrites the stored reports. A changed run gets a new id, because servers cache reports by id."""
    runs, rewritten = _TABLES["run"], 0
    for old_id in connection.scalars(select(runs.c.id).where(runs.c.report.is_not(None))).all():
        new_id, this = uuid.uuid4().hex, runs.c.id == old_id
        if report := rewrite(connection.execute(select(runs.c.report).where(this)).scalar_one(), new_id):
            connection.execute(runs.update().where(this).values(id=new_id, report=report))
            rewritten += 1
    return rewritten
