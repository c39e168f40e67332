"""PubMed, through NCBI's E-utilities: esearch finds the ids and efetch brings the records."""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain

from pydantic import BaseModel, Field

from labelgap.core.errors import BadInput, ServiceError
from labelgap.sources.extract.papers import Paper
from labelgap.sources.extract.pubmed_xml import read_papers
from labelgap.sources.net.http import AGENT, HttpClient, Params
from labelgap.sources.net.replies import NoConnection, Reply, TryAgain
from labelgap.sources.search.pubmed_query import most_telling, search_term
from labelgap.sources.search.query import SearchQuery
from labelgap.sources.search.results import FETCH_FAILED, NO_RECORD, ResultCollector

# Exactly a third of a second still trips NCBI's limit of three calls a second.
INTERVAL = 0.37
INTERVAL_WITH_KEY = 0.11
_BATCH = 100
_LONGEST_GET = 1_000
# A batch that fails is asked for again in parts of this size, in case one record is the cause.
_SMALL_BATCH = 25
_FAILURES_IN_A_ROW = 3
_PASSING_ERROR = re.compile(rb"external viewer error|search backend failed", re.IGNORECASE)
_START_BYTES = 1_000
_FIELD_TAG = re.compile(r"\[[^\[\]]*\]")


class _NotFound(BaseModel):
    phrasesnotfound: list[str] = []
    quotedphrasesnotfound: list[str] = []


class _Found(BaseModel):
    count: int | None = None
    idlist: list[str] = []
    error: str | None = Field(default=None, alias="ERROR")
    errorlist: _NotFound = _NotFound()
    warninglist: _NotFound = _NotFound()

    @property
    def pmids(self) -> list[str]:
        return list(dict.fromkeys(filter(str.isdecimal, self.idlist)))

    @property
    def ignored(self) -> list[str]:
        return self.errorlist.phrasesnotfound + self.warninglist.quotedphrasesnotfound


class _Search(BaseModel):
    esearchresult: _Found


async def search(
    client: HttpClient, queries: list[SearchQuery], pages: int, collector: ResultCollector
) -> None:
    """Adds up to `pages` papers to `collector`, case reports first if there are more.

    The ids are listed in full each time, since an old paper becomes a hit when it is indexed. Only the
    records of new ones are fetched.
    """
    query, found = await _understood(client, queries[-1], pages, collector)
    pmids, count = found.pmids, found.count or 0
    if query.harm and count > pages:
        pmids = list(dict.fromkeys(await _most_telling(client, query, pages, collector) + pmids))
    collector.expect(len(pmids[:pages]), count)
    await gather_records(client, pmids[:pages], collector)


async def gather_records(client: HttpClient, pmids: Sequence[str], collector: ResultCollector) -> None:
    """Adds the papers with these PMIDs to `collector`, and fetches those that it does not know."""
    waiting = _batches(collector.skip_known([f"pmid:{pmid}" for pmid in pmids]), _BATCH)
    failures = 0
    while waiting:
        batch = waiting.pop(0)
        try:
            _keep(batch, await _records(client, batch), collector)
            failures = 0
        except ServiceError as error:
            failures += 1
            if failures == _FAILURES_IN_A_ROW or isinstance(error, NoConnection):
                batch, waiting = [*batch, *chain(*waiting)], []
            elif len(batch) > _SMALL_BATCH:
                waiting += _batches(batch, _SMALL_BATCH)
                continue
            collector.problems.append(str(error))
            collector.drop(FETCH_FAILED, len(batch))


def _batches(keys: list[str], size: int) -> list[list[str]]:
    return [keys[start : start + size] for start in range(0, len(keys), size)]


def _keep(keys: Sequence[str], papers: dict[str, Paper], collector: ResultCollector) -> None:
    found = [papers[key] for key in keys if key in papers]
    collector.keep_papers(found)
    collector.drop(NO_RECORD, len(keys) - len(found))
    # A few ids that PubMed lists have no record, and a later search asks for those alone.
    if not found and (len(keys) > _SMALL_BATCH or not collector.has_documents):
        collector.problems.append("sent none of the records that were asked for")


async def _records(client: HttpClient, keys: Sequence[str]) -> dict[str, Paper]:
    pmids = ",".join(key.removeprefix("pmid:") for key in keys)
    reply = await _call(client, "efetch", {"id": pmids, "retmode": "xml"})
    try:
        return {paper.document.key: paper for paper in read_papers(BytesIO(reply.content))}
    except BadInput:
        raise ServiceError("sent something other than its records") from None


async def _understood(
    client: HttpClient, query: SearchQuery, pages: int, collector: ResultCollector
) -> tuple[SearchQuery, _Found]:
    """The query without any words that PubMed does not know, and its hits."""
    term = search_term(query)
    found = await _esearch(client, query, term, pages, collector)
    known = _without(query, found.ignored)
    if not known.drug_names or (query.terms and not known.terms):
        return known, _Found()
    lost = set(query.drug_names) - set(known.drug_names)
    if any(len(name) > 1 or name == query.generic_names[:1] for name in lost):
        # These names stand beside an AND, whose other half PubMed searched for alone.
        return await _understood(client, known, pages, collector)
    if found.idlist and (unexplained := [text for text in found.ignored if not _within(text, term)]):
        word = client.safe_to_show(unexplained[0])
        collector.problems.append(f"ignored {word!r}, so its hits may be unrelated")
    return known, found


async def _most_telling(
    client: HttpClient, query: SearchQuery, pages: int, collector: ResultCollector
) -> list[str]:
    pmids: list[str] = []
    try:
        for term in most_telling(query):
            if len(set(pmids)) < pages:
                pmids += (await _esearch(client, query, term, pages, collector)).pmids
    except ServiceError as error:
        collector.problems.append(f"{error}, so case reports may not have come first")
    return pmids


def _without(query: SearchQuery, ignored: list[str]) -> SearchQuery:
    """The query without the words that PubMed ignored. No paper holds them, yet it runs the rest."""

    def known(phrase: str) -> bool:
        return not any(_within(text, phrase) for text in ignored)

    drug_names = tuple(name for name in query.drug_names if all(map(known, name)))
    return replace(query, drug_names=drug_names, terms=tuple(filter(known, query.terms)))


def _within(part: str, whole: str) -> bool:
    return f" {_words(part)} " in f" {_words(whole)} "


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", _FIELD_TAG.sub(" ", text).lower()))


async def _esearch(
    client: HttpClient, query: SearchQuery, term: str, pages: int, collector: ResultCollector
) -> _Found:
    collector.queries.append(term)
    # Newest first, so that a search that is cut still sees each new paper.
    order = "pub_date" if query.harm else "relevance"
    # One call is enough: it can list as many ids as a run may ask for.
    params: Params = {"term": term, "retmode": "json", "sort": order, "retstart": 0, "retmax": pages}
    found = (await _call(client, "esearch", params)).parse(_Search).esearchresult
    if found.error:
        raise ServiceError(f"refused the search ({client.safe_to_show(found.error)})")
    if found.count is None or (found.count and not found.idlist):
        raise ServiceError("sent a reply without its list of hits")
    return found


async def _call(client: HttpClient, utility: str, params: Params) -> Reply:
    settings = client.settings
    key = settings.pubmed_key.get_secret_value() if settings.pubmed_key else None
    caller = {"db": "pubmed", "tool": AGENT, "email": settings.contact_email, "api_key": key}
    params = {**params, **{name: value for name, value in caller.items() if value}}
    service = client.service("pubmed", INTERVAL_WITH_KEY if key else INTERVAL)
    url = f"{settings.pubmed_url.rstrip('/')}/{utility}.fcgi"
    if sum(len(str(value)) for value in params.values()) > _LONGEST_GET:
        return await service.post(url, params, check=_check)
    return await service.get(url, params=params, check=_check)


def _check(reply: Reply) -> None:
    # These bodies name the caller's key or address, so they are never quoted.
    start = reply.content[:_START_BYTES].lstrip().lower()
    if b"api key invalid" in start:
        raise ServiceError("refused the key; check LABELGAP_PUBMED_KEY")
    if reply.status == 200 and start.startswith(b"{") and b"api rate limit exceeded" in start:
        raise TryAgain("refused further requests for now")
    if reply.status == 200 and start.startswith((b"<!doctype html", b"<html")):
        raise TryAgain("sent a web page in place of its data", attempts=2)
    # PubMed sends these with HTTP 200 or 400. A paper's own words come after the start of a record.
    if passing := _PASSING_ERROR.search(start.partition(b"<medlinecitation")[0]):
        raise TryAgain(f"had a server error ({passing[0].decode()})")
    if b"<pubmedarticleset>" in start and b"</PubmedArticleSet>" not in reply.content[-_START_BYTES:]:
        raise TryAgain("broke off its reply")
