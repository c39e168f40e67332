"""Crawls a forum, or a section of one, and stores its posts."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx

from labelgap.core.document import site_of
from labelgap.core.errors import BadInput, ServiceError
from labelgap.ingest.documents import ImportCounts, store_collected
from labelgap.run.workspace import Workspace
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.forums.crawler import Crawler, ThreadList, ThreadPart
from labelgap.sources.forums.posts import thread_documents
from labelgap.sources.forums.profiles import load_profiles
from labelgap.sources.net.addresses import is_trusted
from labelgap.sources.net.fetcher import INTERVAL
from labelgap.sources.net.http import HttpClient
from labelgap.sources.net.replies import TryAgain
from labelgap.store.crawls import CrawlTarget

# How many links deep to go on a forum without a profile: to a category, a section and a thread.
MOST_GUESSES = 3
FAILURES_IN_A_ROW = 3
_REDDIT = ("reddit.com", "redd.it")


@dataclass(frozen=True, slots=True)
class CrawlOptions:
    profiles: Sequence[Path] = ()
    # Seconds between requests. robots.txt may ask for more.
    delay: float | None = None
    pages: int | None = None
    # Read everything again, not only what the lists show to be new.
    full: bool = False


@dataclass
class CrawlResult:
    posts: ImportCounts = field(default_factory=ImportCounts)
    pages: int = 0
    # Lists and threads that the next crawl will go on with.
    waiting: int = 0
    # Each URL that was not read, with the reason. The next crawl tries the `failed` ones again.
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def crawl(
    workspace: Workspace, link: str, options: CrawlOptions, on_page: Callable[[CrawlResult], None]
) -> CrawlResult:
    """Stores the posts under `link`, going on where the last crawl stopped. Calls `on_page` with progress."""
    start = _start_url(workspace, link)
    settings, url = workspace.settings, httpx.URL(start)
    profiles = load_profiles(settings.home, *options.profiles)
    usual = 0 if is_trusted(settings, url) else INTERVAL
    # The operator named this forum, so it may be on their own network.
    trusted = {"trusted_hosts": f"{settings.trusted_hosts},{url.netloc.decode()}"}

    async def run() -> CrawlResult:
        async with HttpClient(settings.model_copy(update=trusted)) as client:
            crawler = Crawler(client, profiles, usual if options.delay is None else options.delay)
            return await _Crawl(workspace, start, crawler).run(options, on_page)

    return asyncio.run(run())


def _start_url(workspace: Workspace, link: str) -> str:
    start = canonical_url(link)
    if not start:
        raise BadInput(f"{link[:200]!r} is not an http or https address. Give it in full: https://...")
    if any(f".{site_of(start)}".endswith(f".{site}") for site in _REDDIT):
        raise BadInput("Reddit's terms forbid collecting its posts to learn about people's health.")
    if workspace.store.blocks.covers_site(start):
        raise BadInput(f"{site_of(start)} was blocked with `labelgap forget site`.")
    if workspace.settings.offline:
        raise BadInput("A forum cannot be crawled offline. Unset LABELGAP_OFFLINE.")
    return start


class _Crawl:
    """One crawl. It stores a page's posts before it marks the page done, so a kill loses no post."""

    def __init__(self, workspace: Workspace, start: str, crawler: Crawler) -> None:
        self._workspace = workspace
        self._crawls = workspace.store.crawls
        self._start = start
        self._crawler = crawler
        self._result = CrawlResult()
        # Addresses met in this crawl, which keep it from going in circles.
        self._queued = {start}
        self._cursors: set[tuple[str, str]] = set()
        self._failures = 0

    async def run(self, options: CrawlOptions, on_page: Callable[[CrawlResult], None]) -> CrawlResult:
        if options.full:
            self._crawls.start_over(self._start)
        saved = self._crawls.get(self._start, [self._start])
        place: CrawlTarget | None = saved.get(self._start, CrawlTarget(self._start))
        while place and self._failures < FAILURES_IN_A_ROW:
            await self._step(place)
            self._result.pages = self._crawler.pages
            on_page(self._result)
            if options.pages and self._crawler.pages >= options.pages:
                break
            place = self._crawls.next_waiting(self._start, list(self._result.failed))
        self._result.waiting = self._crawls.count_waiting(self._start)
        return self._result

    async def _step(self, place: CrawlTarget) -> None:
        try:
            found = await self._crawler.visit(place.url, place.cursor)
        except ServiceError as error:
            self._record_failure(place, error)
            return
        self._failures = 0
        self._queued.add(place.url)
        if isinstance(found, ThreadPart):
            self._crawls.save(self._start, self._store_posts(place, found))
        else:
            self._crawls.save(self._start, self._queue_links(place, found))

    def _record_failure(self, place: CrawlTarget, error: ServiceError) -> None:
        if not self._crawler.pages:
            if place.cursor and not isinstance(error, TryAgain):
                self._crawls.save(self._start, [replace(place, cursor="")])
            raise ServiceError(f"{place.url} {error}.")
        if isinstance(error, TryAgain):
            self._result.failed[place.url] = str(error)
            self._failures += 1
        else:
            self._result.skipped[place.url] = str(error)
            self._crawls.save(self._start, [replace(place, waiting=False, stamp="", cursor="")])

    def _store_posts(self, place: CrawlTarget, part: ThreadPart) -> list[CrawlTarget]:
        posts = thread_documents(part.thread, self._workspace.author_secret)
        store_collected(self._workspace, posts, self._result.posts)
        self._cursors.add((place.url, place.cursor or place.url))
        more = part.more and (place.url, part.cursor) not in self._cursors
        return [replace(place, waiting=more, cursor=part.cursor)]

    def _queue_links(self, place: CrawlTarget, thread_list: ThreadList) -> list[CrawlTarget]:
        guesses = place.guesses + thread_list.guessed
        links = thread_list.links if guesses <= MOST_GUESSES else []
        if place.url == self._start and not links:
            raise BadInput(
                f"{place.url} shows neither posts nor a list of threads. It may need a sign-in or scripts, "
                "or a profile of its own (see docs/dictionaries.md)."
            )
        known = self._crawls.get(self._start, [*(link.url for link in links), thread_list.next or ""])
        due = [
            CrawlTarget(link.url, True, link.stamp, old.cursor if old else "", guesses)
            for link in links
            if _is_due(old := known.get(link.url), link.stamp) and link.url not in self._queued
        ]
        # Lists put the threads with new posts first, so the news ends at a page that has none.
        news = any(p.cursor or p.url not in known for p in due) or any(k.waiting for k in known.values())
        if thread_list.next and links and (news or thread_list.next not in known):
            due += [CrawlTarget(thread_list.next, guesses=place.guesses)] * (
                thread_list.next not in self._queued
            )
        self._queued.update(each.url for each in due)
        return [replace(place, waiting=False, cursor=""), *reversed(due)]


def _is_due(known: CrawlTarget | None, stamp: str) -> bool:
    """Whether to visit a link: always for a list, and for a thread unless its row is unchanged."""
    return not (known and known.cursor and stamp and stamp == known.stamp)
