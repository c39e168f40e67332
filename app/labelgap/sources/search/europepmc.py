"""Europe PMC, which holds PubMed's records and also preprints and theses."""

import datetime
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from labelgap.core.errors import ServiceError
from labelgap.sources.extract.papers import Paper, make_paper, pubmed_url
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.search.query import SearchQuery
from labelgap.sources.search.results import ResultCollector, interleave

INTERVAL = 0.5
_PAGE_SIZE = 100
_HARM = ('TITLE:"induced"', 'ABSTRACT:"adverse"', 'ABSTRACT:"side effects"', 'PUB_TYPE:"case reports"')
# Only known tags are removed: the text is not escaped, so a parser would lose what follows "dose<max".
_HEADING = re.compile(r"<(?:h\d|title)>([^<]{0,200})</(?:h\d|title)>")
_BLOCK_TAG = re.compile(r"</?(?:h\d|title|p|br|li|ul|ol|sec|div)\s?/?>")
_INLINE_TAG = re.compile(
    r"(?:<|&lt;)/?(?:i|b|u|em|strong|sub|sup|sc|italic|bold|span|a|mml:\w+)"
    r"""(?: [\w:-]+="[^"<>]{0,500}")*+/?(?:>|&gt;)"""
)


class _Link(BaseModel):
    type: str = ""


class _Record(BaseModel):
    id: str
    source: str
    pmid: str | None = None
    doi: str | None = None
    title: str | None = None
    abstract: str | None = Field(None, validation_alias="abstractText")
    published: str | None = Field(None, validation_alias="firstPublicationDate")
    types: list[str | None] = Field([], validation_alias=AliasPath("pubTypeList", "pubType"))
    links: list[_Link] = Field([], validation_alias=AliasPath("commentCorrectionList", "commentCorrection"))


class _Page(BaseModel):
    count: int | None = Field(None, validation_alias="hitCount")
    cursor: str | None = Field(None, validation_alias="nextCursorMark")
    records: list[_Record] = Field([], validation_alias=AliasPath("resultList", "result"))
    error: str | None = Field(None, validation_alias="errMsg")


async def search(
    client: HttpClient, queries: list[SearchQuery], pages: int, collector: ResultCollector
) -> None:
    """Adds up to `pages` papers to `collector`, shared evenly between the queries."""
    searches = (_records(client, query, min(pages, _PAGE_SIZE), collector) for query in queries)
    for record in await interleave(searches, pages, collector, _key):
        collector.keep_paper(_paper(record))


async def _records(
    client: HttpClient, query: SearchQuery, size: int, collector: ResultCollector
) -> AsyncIterator[_Record]:
    # Words without a field would match the full text, which is not what gets read.
    text = query.to_boolean(lambda phrase: f'(TITLE:"{phrase}" OR ABSTRACT:"{phrase}")', _HARM)
    collector.queries.append(text)
    cursor = "*"
    seen: set[str] = set()
    while True:
        page = await _page(client, text, size, cursor)
        new = [record for record in page.records if _key(record) not in seen]
        if not seen and not new and page.count:
            raise ServiceError("sent a reply without its list of hits")
        seen.update(map(_key, new))
        for record in new:
            yield record
        if not new or not page.cursor or page.cursor == cursor:
            return
        cursor = page.cursor


async def _page(client: HttpClient, query: str, size: int, cursor: str) -> _Page:
    url = f"{client.settings.europepmc_url.rstrip('/')}/search"
    params: Params = {"format": "json", "resultType": "core", "pageSize": size, "cursorMark": cursor}
    reply = await client.service("europepmc", INTERVAL).get(url, params={"query": query, **params})
    page = reply.parse(_Page)
    if page.error or page.count is None:
        raise ServiceError(f"refused the search ({client.safe_to_show(page.error or 'no reason given')})")
    return page


def _pmid(record: _Record) -> str | None:
    return record.pmid or (record.id if record.source == "MED" else None)


def _url(record: _Record) -> str:
    if pmid := _pmid(record):
        return pubmed_url(pmid)
    return f"https://europepmc.org/article/{quote(record.source)}/{quote(record.id)}"


def _key(record: _Record) -> str:
    if pmid := _pmid(record):
        return f"pmid:{pmid}"
    return f"doi:{record.doi.lower()}" if record.doi else f"url:{_url(record)}"


def _paper(record: _Record) -> Paper:
    abstract = _HEADING.sub(r"\n\1: ", _INLINE_TAG.sub("", record.abstract or ""))
    return make_paper(
        key=_key(record),
        url=_url(record),
        title=_INLINE_TAG.sub("", record.title or ""),
        abstract=_BLOCK_TAG.sub("\n", abstract).split("\n"),
        doi=record.doi,
        date=_date(record.published or ""),
        types=filter(None, record.types),
        links=(link.type for link in record.links),
    )


def _date(text: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat(text)
    return None
