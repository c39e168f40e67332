"""The block list: digests of erased documents, authors and sites, so that none is stored again."""

import re
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, func, select
from sqlmodel import Field, SQLModel

from labelgap.core.digest import digest
from labelgap.core.document import Document, Kind, site_of
from labelgap.store.database.connection import Repository, chunks

# Different people write the same short texts, so a shorter one is blocked only for its own author.
_DISTINCTIVE_WORDS = 10
_WORD = re.compile(r"\w+")


class BlockRow(SQLModel, table=True):
    __tablename__ = "block"

    mark: str = Field(primary_key=True)


TABLE = SQLModel.metadata.tables[BlockRow.__tablename__]


def site_digest(site: str) -> str:
    return digest("site", site)


def author_digest(author: str, site: str | None) -> str:
    return digest("author", author, site)


def document_digests(document: Document) -> set[str]:
    """The digests that recognise this document if it comes back, even edited or in another file."""
    digests = {digest("key", document.key)}
    if document.doi and document.key.startswith("pmid:"):
        # The key that the paper has where its PMID is not known.
        digests.add(digest("key", f"doi:{document.doi}"))
    if document.row:
        digests.add(digest("row", document.row))
    if document.kind is Kind.PAGE and document.url:
        digests.add(digest("page", document.url))
    words = _WORD.findall(document.text.removeprefix(document.title or "").lower())
    if len(words) >= _DISTINCTIVE_WORDS:
        # Another patient's note may be the same but for the details that were removed.
        digests.add(digest("text", words, *filter(None, [document.person])))
    elif words and document.author:
        digests.add(digest("text", words, document.author))
    return digests


def site_and_author_digests(url: str | None, author: str | None) -> set[str]:
    """The digests under which a document's site, its parent domains or its author would be blocked."""
    sites = list(_site_and_parents(site_of(url)))
    by_author = {author_digest(author, site) for site in (None, *sites)} if author else set()
    return by_author | set(map(site_digest, sites))


def unblocked(connection: Connection, documents: Sequence[Document]) -> list[Document]:
    if connection.scalar(select(TABLE.c.mark).limit(1)) is None:
        return list(documents)
    digests = [document_digests(d) | site_and_author_digests(d.url, d.author) for d in documents]
    known = _blocked(connection, set().union(*digests))
    return [document for document, each in zip(documents, digests, strict=True) if known.isdisjoint(each)]


class BlockList(Repository):
    def allowed(self, documents: Sequence[Document]) -> list[Document]:
        with self._database.reading() as connection:
            return unblocked(connection, documents)

    def covers_site(self, url: str) -> bool:
        with self._database.reading() as connection:
            return bool(_blocked(connection, site_and_author_digests(url, None)))

    def version(self) -> int:
        """A number that grows whenever something is blocked."""
        return self._database.value(select(func.count()).select_from(TABLE)) or 0


def _blocked(connection: Connection, digests: set[str]) -> set[str]:
    queries = (select(TABLE.c.mark).where(TABLE.c.mark.in_(chunk)) for chunk in chunks(list(digests)))
    return {mark for query in queries for mark in connection.scalars(query)}


def _site_and_parents(site: str) -> Iterator[str]:
    while site:
        yield site
        site = site.partition(".")[2]
