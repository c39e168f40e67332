"""Europe PMC, which holds PubMed's records and also preprints and theses."""

import datetime
import re
from collections.abc import AsyncIterator, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from urllib.parse import quote, quote_plus

from pydantic import AliasPath, BaseModel, Field

from labelgap.core.errors import ServiceError
from labelgap.core.paper import Citation
from labelgap.sources.extract.papers import Paper, author_name, make_paper, pubmed_url
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.search.query import HARM_WORDS, HINTS_OF_HARM, SearchQuery
from labelgap.sources.search.results import ALSO_FOUND, FETCH_FAILED, NO_RECORD, ResultCollector

INTERVAL = 0.5
_PAGE_SIZE = 100
_LIST_SIZE = 1_000
# As escaped in an address. The rest of an address, and what a search for case reports adds, take up to 400.
_QUERY_BYTES = 1_600
_CASE = '(PUB_TYPE:"case reports" OR PUB_TYPE:"case-report" OR TITLE:"case")'
# A query must fit in an address, so the weaker words are looked for only in titles.
_HARM = (
    'PUB_TYPE:"case reports"',
    *(f'ABSTRACT:"{word}"' for word in HARM_WORDS),
    *(f'TITLE:"{word}"' for word in (*HARM_WORDS, *HINTS_OF_HARM)),
)
# Only known tags are removed: the text is not escaped, so a parser would lose what follows "dose<max".
_HEADING = re.compile(r"<(?:h\d|title)>([^<]{0,200})</(?:h\d|title)>")
_BLOCK_TAG = re.compile(r"</?(?:h\d|title|p|br|li|ul|ol|sec|div)\s?/?>")
_INLINE_TAG = re.compile(
    r"(?:<|&lt;)/?(?:i|b|u|em|strong|sub|sup|sc|italic|bold|span|a|mml:\w+)"
    r"""(?: [\w:-]+="[^"<>]{0,500}")*+/?(?:>|&gt;)"""
)


class _Link(BaseModel):
    type: str = ""


class _Author(BaseModel):
    surname: str | None = Field(None, validation_alias="lastName")
    initials: str | None = None
    group: str | None = Field(None, validation_alias="collectiveName")


class _Qualifier(BaseModel):
    name: str = Field("", validation_alias="qualifierName")


class _Heading(BaseModel):
    name: str = Field("", validation_alias="descriptorName")
    qualifiers: list[_Qualifier] = Field([], validation_alias=AliasPath("meshQualifierList", "meshQualifier"))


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
    headings: list[_Heading] = Field([], validation_alias=AliasPath("meshHeadingList", "meshHeading"))
    authors: list[_Author] = Field([], validation_alias=AliasPath("authorList", "author"))
    journal: str | None = Field(None, validation_alias=AliasPath("journalInfo", "journal", "title"))
    volume: str | None = Field(None, validation_alias=AliasPath("journalInfo", "volume"))
    issue: str | None = Field(None, validation_alias=AliasPath("journalInfo", "issue"))
    pages: str | None = Field(None, validation_alias="pageInfo")


class _Page(BaseModel):
    count: int | None = Field(None, validation_alias="hitCount")
    cursor: str | None = Field(None, validation_alias="nextCursorMark")
    records: list[_Record] = Field([], validation_alias=AliasPath("resultList", "result"))
    error: str | None = Field(None, validation_alias="errMsg")


@dataclass(frozen=True, slots=True)
class _Search:
    client: HttpClient
    text: str
    newest_first: bool


async def search(
    client: HttpClient, queries: list[SearchQuery], pages: int, collector: ResultCollector
) -> None:
    """Adds up to `pages` papers to `collector`. PubMed's are left to PubMed, unless its search fails."""
    query = queries[-1]
    texts = list(_texts(query))

    async def gather(restriction: str, elsewhere: Iterable[str] = ()) -> None:
        for text in texts:
            asked = _Search(client, f"({text}) {restriction}", query.harm)
            await _gather(
                asked, pages - (collector.taken or 0), collector, {*elsewhere, *collector.documents}
            )

    if collector.known.pubmed is None:
        await gather("NOT SRC:PAT")
        return
    await gather("NOT SRC:PAT NOT SRC:MED")
    if (pubmed := await collector.known.pubmed).status != "ok":
        await gather("AND SRC:MED", [*pubmed.stored, *(document.key for document in pubmed.documents)])


def _texts(query: SearchQuery) -> Iterator[str]:
    """The query in the service's syntax. With too many names for one address, it is asked in parts."""
    # Words without a field would match the full text, which is not what gets read.
    text = query.to_boolean(lambda phrase: f'(TITLE:"{phrase}" OR ABSTRACT:"{phrase}")', _HARM)
    names = query.drug_names
    if len(quote_plus(text)) <= _QUERY_BYTES or not (names[1:] or query.harm):
        yield text
    elif names[1:]:
        for half in (names[: len(names) // 2], names[len(names) // 2 :]):
            yield from _texts(replace(query, drug_names=half))
    else:
        # Few papers name so many ingredients, so all of them can be read.
        yield from _texts(replace(query, harm=False))


async def _gather(asked: _Search, limit: int, collector: ResultCollector, brought: Container[str]) -> None:
    """Lists the hits, case reports first if there are too many, and fetches the records of the new ones."""
    keys, count = await _listed(asked, limit, collector)
    parts = [(asked, keys)]
    if asked.newest_first and count > limit > 0:
        of_cases = replace(asked, text=f"({asked.text}) AND {_CASE}")
        cases, _ = await _listed(of_cases, limit, collector)
        others = list(filterfalse(set(cases).__contains__, keys))
        parts = [(of_cases, cases), (asked, others[: limit - len(cases)])]
    collector.expect(sum(len(own) for _, own in parts), count)
    for part, own in parts:
        collector.drop(ALSO_FOUND, sum(key in brought for key in own))
        await _fetch(part, set(collector.skip_known([k for k in own if k not in brought])), limit, collector)


async def _listed(asked: _Search, limit: int, collector: ResultCollector) -> tuple[list[str], int]:
    """The keys of the first hits, and how many there are in all."""
    collector.queries.append(asked.text)
    keys: list[str] = []
    async for page in _pages(asked, "lite", max(1, min(limit, _LIST_SIZE)), limit):
        keys += map(_key, page.records)
    return list(dict.fromkeys(keys))[:limit], page.count or 0


async def _fetch(asked: _Search, wanted: set[str], limit: int, collector: ResultCollector) -> None:
    """Goes through the same search with abstracts, until each wanted paper has come. New ones come first."""
    if not wanted:
        return
    try:
        async for page in _pages(asked, "core", min(limit, _PAGE_SIZE), limit):
            papers = {key: _paper(record) for record in page.records if (key := _key(record)) in wanted}
            collector.keep_papers(list(papers.values()))
            if not (wanted := wanted - papers.keys()):
                return
        collector.drop(NO_RECORD, len(wanted))
    except ServiceError as error:
        collector.problems.append(str(error))
        collector.drop(FETCH_FAILED, len(wanted))


async def _pages(asked: _Search, detail: str, size: int, limit: int) -> AsyncIterator[_Page]:
    """Yields at least one page, and stops once `limit` records have come or there are no more."""
    cursor = "*"
    seen: set[str] = set()
    while True:
        page = await _page(asked, {"resultType": detail, "pageSize": size, "cursorMark": cursor})
        new = set(map(_key, page.records)) - seen
        if not seen and not new and page.count:
            raise ServiceError("sent a reply without its list of hits")
        seen |= new
        yield page
        if len(seen) >= limit or not new or not page.cursor or page.cursor == cursor:
            return
        cursor = page.cursor


async def _page(asked: _Search, params: Params) -> _Page:
    client, order = asked.client, {"sort": "P_PDATE_D desc"} if asked.newest_first else {}
    reply = await client.service("europepmc", INTERVAL).get(
        f"{client.settings.europepmc_url.rstrip('/')}/search",
        params={"query": asked.text, "format": "json", **params, **order},
    )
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
    authors = filter(None, (author_name(one.surname, one.initials, one.group) for one in record.authors))
    return make_paper(
        key=_key(record),
        url=_url(record),
        title=_INLINE_TAG.sub("", record.title or ""),
        abstract=_BLOCK_TAG.sub("\n", abstract).split("\n"),
        doi=record.doi,
        date=_date(record.published or ""),
        types=filter(None, record.types),
        links=(link.type for link in record.links),
        headings={heading.name: [one.name for one in heading.qualifiers] for heading in record.headings},
        citation=Citation(tuple(authors), record.journal, record.volume, record.issue, record.pages),
    )


def _date(text: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat(text)
    return None
