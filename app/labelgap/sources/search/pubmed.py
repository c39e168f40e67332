"""PubMed, through NCBI's E-utilities: esearch finds the ids and efetch brings the records."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from io import BytesIO

from pydantic import BaseModel, Field

from labelgap.core.errors import BadInput, ServiceError
from labelgap.sources.extract.papers import Paper
from labelgap.sources.extract.pubmed_xml import read_papers
from labelgap.sources.net.http import AGENT, Network, Params
from labelgap.sources.net.replies import Reply, TryAgain, Unreachable
from labelgap.sources.search.query import SearchTerms
from labelgap.sources.search.results import Harvest, interleave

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


async def search_pubmed(network: Network, questions: list[SearchTerms], pages: int, harvest: Harvest) -> None:
    pmids = await interleave((_pmids(network, q, pages, harvest) for q in questions), pages, harvest)
    await gather_records(network, pmids, harvest)


async def gather_records(network: Network, pmids: Sequence[str], harvest: Harvest) -> None:
    """Adds these papers to `harvest`, in this order."""
    for start in range(0, len(pmids), _BATCH):
        batch = pmids[start : start + _BATCH]
        try:
            papers = await _records(network, batch)
        except ServiceError as error:
            harvest.problems.append(str(error))
            harvest.drop("fetch failed", len(pmids) - start if isinstance(error, Unreachable) else len(batch))
            if isinstance(error, Unreachable):
                return
        else:
            _match(batch, papers, harvest)


def _match(pmids: Sequence[str], papers: dict[str, Paper], harvest: Harvest) -> None:
    found = [papers[key] for pmid in pmids if (key := f"pmid:{pmid}") in papers]
    for paper in found:
        harvest.keep_paper(paper)
    if len(found) < len(pmids):
        harvest.drop("no record", len(pmids) - len(found))
    if not found:
        harvest.problems.append("sent none of the records that were asked for")


async def _records(network: Network, pmids: Sequence[str]) -> dict[str, Paper]:
    reply = await _call(network, "efetch", {"id": ",".join(pmids), "retmode": "xml"})
    try:
        return {paper.document.key: paper for paper in read_papers(BytesIO(reply.content))}
    except BadInput:
        raise ServiceError("sent something other than its records") from None


async def _pmids(network: Network, question: SearchTerms, pages: int, harvest: Harvest) -> AsyncIterator[str]:
    term = question.spell(lambda phrase: f'"{phrase}"[Title/Abstract]', _HARM)
    harvest.queries.append(term)
    found = await _esearch(network, term, pages)
    known = _without(question, found.ignored)
    if not known.namings or (question.terms and not known.terms):
        return
    if any(len(naming) > 1 for naming in set(question.namings) - set(known.namings)):
        # What ran asked for only part of a combination.
        async for pmid in _pmids(network, known, pages, harvest):
            yield pmid
        return
    if found.idlist and (unexplained := [text for text in found.ignored if not _within(text, term)]):
        harvest.problems.append(f"ignored {network.quote(unexplained[0])!r}, so its hits may be unrelated")
    for pmid in filter(str.isdecimal, found.idlist):
        yield pmid


def _without(question: SearchTerms, ignored: list[str]) -> SearchTerms:
    """PubMed drops words that it doesn't know and runs the rest, where no paper can match them."""

    def known(phrase: str) -> bool:
        return not any(_within(text, phrase) for text in ignored)

    namings = tuple(naming for naming in question.namings if all(map(known, naming)))
    return replace(question, namings=namings, terms=tuple(filter(known, question.terms)))


def _within(part: str, whole: str) -> bool:
    return f" {_words(part)} " in f" {_words(whole)} "


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", _FIELD_TAG.sub(" ", text).lower()))


async def _esearch(network: Network, term: str, pages: int) -> _Found:
    # One call is enough: it can list 9,999 ids, far more than a run may ask for.
    params: Params = {"term": term, "retmode": "json", "sort": "relevance", "retstart": 0, "retmax": pages}
    found = (await _call(network, "esearch", params)).parse(_Search).esearchresult
    if found.error:
        raise ServiceError(f"refused the search ({network.quote(found.error)})")
    if found.count is None or (found.count and not found.idlist):
        raise ServiceError("sent a reply without its list of hits")
    return found


async def _call(network: Network, utility: str, params: Params) -> Reply:
    settings = network.settings
    key = settings.pubmed_key.get_secret_value() if settings.pubmed_key else None
    caller = {"db": "pubmed", "tool": AGENT, "email": settings.contact_email, "api_key": key}
    params = {**params, **{name: value for name, value in caller.items() if value}}
    service = network.service("pubmed", INTERVAL_WITH_KEY if key else INTERVAL)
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
