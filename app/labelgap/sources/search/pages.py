"""Turns links into documents. A run fetches and reads each page once, however many sources find it."""

import asyncio
import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence

from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput, ServiceError
from labelgap.sources.cleaning.authors import author_secret
from labelgap.sources.cleaning.text import clean, under_title
from labelgap.sources.cleaning.urls import pmid_in
from labelgap.sources.extract.fetched import is_html, page_text, refuse_binary
from labelgap.sources.extract.main_text import main_text
from labelgap.sources.forums.page import PostSplitter
from labelgap.sources.forums.profiles import load_profiles
from labelgap.sources.net.addresses import NotPublic
from labelgap.sources.net.fetcher import DisallowedByRobots, FetchedPage, Fetcher, UnreadablePage
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.pubmed import gather_records
from labelgap.sources.search.results import FETCH_FAILED, ResultCollector

_DROP_REASONS = {DisallowedByRobots: "robots", NotPublic: "not public", UnreadablePage: "unreadable"}


class _PageCache:
    """The documents of each URL, or why it has none. All the sources of a run share one."""

    def __init__(self, client: HttpClient) -> None:
        self._fetcher = client.shared(Fetcher)
        home = client.settings.home
        self._splitter = PostSplitter(author_secret(home), load_profiles(home))
        self._read: dict[str, list[Document] | ServiceError] = {}
        self._reading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def read(self, url: str) -> list[Document] | ServiceError:
        async with self._reading[url]:
            if url not in self._read:
                try:
                    page = await self._fetcher.fetch(url)
                    self._read[url] = await asyncio.to_thread(_documents, page, self._splitter)
                except ServiceError as error:
                    # Its traceback would keep the whole body alive.
                    self._read[url] = type(error)(str(error))
            return self._read[url]


class LinkReader:
    """Adds the documents behind links to a source's collector."""

    def __init__(self, client: HttpClient, collector: ResultCollector) -> None:
        self._client = client
        self._collector = collector
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._lost: dict[str, ServiceError] = {}

    def start(self, urls: Iterable[str]) -> None:
        """Begins to fetch these links in the background, while the search for others goes on."""
        # `finish` gets a paper's record instead, which is cleaner and says whether it was retracted.
        for url in sorted(url for url in set(urls) - self._tasks.keys() if not pmid_in(url)):
            self._tasks[url] = asyncio.create_task(self._add(url))

    async def finish(self, urls: Sequence[str]) -> dict[str, ServiceError]:
        """Waits for these links and all that were started. Returns each that failed, with its error."""
        self.start(urls)
        collector, before = self._collector, len(self._collector.problems)
        await gather_records(self._client, sorted(set(filter(None, map(pmid_in, urls)))), collector)
        collector.problems[before:] = [f"links to PubMed, which {why}" for why in collector.problems[before:]]
        await asyncio.gather(*self._tasks.values())
        # Sorted, so that the result depends on neither the engine's ranking nor each site's speed.
        collector.documents = dict(sorted(collector.documents.items()))
        return dict(sorted(self._lost.items()))

    async def _add(self, url: str) -> None:
        page = await self._client.shared(_PageCache).read(url)
        if isinstance(page, list):
            self._collector.keep(*page)
        else:
            self._lost[url] = page
            self._collector.drop(_DROP_REASONS.get(type(page), FETCH_FAILED))


def _documents(page: FetchedPage, splitter: PostSplitter) -> list[Document]:
    """A document for each post of a forum's page, or else one for the whole page."""
    try:
        read = main_text(page.html()) if is_html(page) else page_text(page)
        if read.tree:
            if posts := splitter.posts(read.tree, page.url, datetime.date.today()):
                return posts
            # Only now, since posts show that a page is HTML whatever stray bytes it holds.
            refuse_binary(page)
    except BadInput as error:
        raise UnreadablePage(f"could not be read ({str(error).rstrip('.')})") from None
    title, text = clean(" ".join((read.title or "").split())) or None, clean(read.text)
    if not text:
        raise UnreadablePage("holds no text")
    return [Document(f"url:{page.url}", Kind.PAGE, under_title(title, text), title, page.url, date=read.date)]
