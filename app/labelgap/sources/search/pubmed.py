"""PubMed, through NCBI's E-utilities: esearch finds the ids and efetch brings the records."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from io import BytesIO

from pydantic import BaseModel, Field

from labelgap.core.errors import BadInput, ServiceError
from labelgap.sources.extract.papers import Paper
from labelgap.sources.extract.pubmed_xml import read_papers
from labelgap.sources.net.http import AGENT, HttpClient, Params
from labelgap.sources.net.replies import Reply, TryAgain, Unreachable
from labelgap.sources.search.query import SearchQuery
from labelgap.sources.search.results import ResultCollector, interleave

# Exactly a third of a second still trips NCBI's limit of three calls a second.
INTERVAL = 0.37
INTERVAL_WITH_KEY = 0.11
_BATCH = 100
_LONGEST_GET = 1_000
_HARM = (
    '"adverse effects"[sh]',
    '"chemically induced"[sh]',
    '"case reports"[pt]',
    '"side effects"[Title/Abstract]',
    '"adverse"[Title/Abstract]',
)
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
    def ignored(self) -> list[str]:
        return self.errorlist.phrasesnotfound + self.warninglist.quotedphrasesnotfound


class _Search(BaseModel):
    esearchresult: _Found


async def search(
    client: HttpClient, queries: list[SearchQuery], pages: int, collector: ResultCollector
) -> None:
    """Adds up to `pages` papers to `collector`, shared evenly between the queries."""
    pmids = await interleave((_pmids(client, q, pages, collector) for q in queries), pages, collector)
    await gather_records(client, pmids, collector)


async def gather_records(client: HttpClient, pmids: Sequence[str], collector: ResultCollector) -> None:
    """Fetches the papers with these PMIDs and adds them to `collector`, in this order."""
    for start in range(0, len(pmids), _BATCH):
        batch = pmids[start : start + _BATCH]
        try:
            _keep(batch, await _records(client, batch), collector)
        except ServiceError as error:
            collector.problems.append(str(error))
            if isinstance(error, Unreachable):
                collector.drop("fetch failed", len(pmids) - start)
                return
            collector.drop("fetch failed", len(batch))


def _keep(pmids: Sequence[str], papers: dict[str, Paper], collector: ResultCollector) -> None:
    found = [papers[key] for pmid in pmids if (key := f"pmid:{pmid}") in papers]
    for paper in found:
        collector.keep_paper(paper)
    if len(found) < len(pmids):
        collector.drop("no record", len(pmids) - len(found))
    if not found:
        collector.problems.append("sent none of the records that were asked for")


async def _records(client: HttpClient, pmids: Sequence[str]) -> dict[str, Paper]:
    reply = await _call(client, "efetch", {"id": ",".join(pmids), "retmode": "xml"})
    try:
        return {paper.document.key: paper for paper in read_papers(BytesIO(reply.content))}
    except BadInput:
        raise ServiceError("sent something other than its records") from None


async def _pmids(
    client: HttpClient, query: SearchQuery, pages: int, collector: ResultCollector
) -> AsyncIterator[str]:
    term = query.to_boolean(lambda phrase: f'"{phrase}"[Title/Abstract]', _HARM)
    collector.queries.append(term)
    found = await _esearch(client, term, pages)
    known = _without(query, found.ignored)
    if not known.drug_names or (query.terms and not known.terms):
        return
    if any(len(name) > 1 for name in set(query.drug_names) - set(known.drug_names)):
        # PubMed searched for only some ingredients of a combination, so ask again without it.
        async for pmid in _pmids(client, known, pages, collector):
            yield pmid
        return
    if found.idlist and (unexplained := [text for text in found.ignored if not _within(text, term)]):
        word = client.safe_to_show(unexplained[0])
        collector.problems.append(f"ignored {word!r}, so its hits may be unrelated")
    for pmid in filter(str.isdecimal, found.idlist):
        yield pmid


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


async def _esearch(client: HttpClient, term: str, pages: int) -> _Found:
    # One call is enough: it can list 9,999 ids, far more than a run may ask for.
    params: Params = {"term": term, "retmode": "json", "sort": "relevance", "retstart": 0, "retmax": pages}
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
    start = reply.content[:100].lstrip().lower()
    if b"api key invalid" in start:
        raise ServiceError("refused the key; check LABELGAP_PUBMED_KEY")
    if reply.status == 200 and start.startswith(b"{") and b"api rate limit exceeded" in start:
        raise TryAgain("refused further requests for now")
    if reply.status == 200 and start.startswith((b"<!doctype html", b"<html")):
        raise TryAgain("sent a web page in place of its data", attempts=2)
