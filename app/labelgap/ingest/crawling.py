"""Collect a forum, or a section of one, into the store."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx

from labelgap.core.document import site_of
from labelgap.core.errors import BadInput, ServiceError
from labelgap.ingest.documents import ImportCounts, store_own
from labelgap.run.workspace import Workspace
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.forums.crawler import Crawler, Listing, Stretch
from labelgap.sources.forums.posts import thread_documents
from labelgap.sources.forums.profiles import load_profiles
from labelgap.sources.net.addresses import is_trusted
from labelgap.sources.net.fetcher import INTERVAL
from labelgap.sources.net.http import Network
from labelgap.sources.net.replies import TryAgain
from labelgap.store.crawls import CrawlTarget

# On an unknown forum: from its index to a category, a section and a thread.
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
    # Why each was not read, by address. Those that `failed` are still waiting.
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def crawl(
    workspace: Workspace, link: str, options: CrawlOptions, on_page: Callable[[CrawlResult], None]
) -> CrawlResult:
    start = _checked(workspace, link)
    return asyncio.run(_crawl(workspace, start, options, on_page))


def _checked(workspace: Workspace, link: str) -> str:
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


async def _crawl(
    workspace: Workspace, start: str, options: CrawlOptions, on_page: Callable[[CrawlResult], None]
) -> CrawlResult:
    settings, url = workspace.settings, httpx.URL(start)
    usual = 0 if is_trusted(settings, url) else INTERVAL
    # The operator named this forum, so it may be on their own network.
    trusting = settings.model_copy(
        update={"trusted_hosts": f"{settings.trusted_hosts},{url.netloc.decode()}"}
    )
    async with Network(trusting) as network:
        profiles = load_profiles(settings.home, *options.profiles)
        crawler = Crawler(network, profiles, usual if options.delay is None else options.delay)
        return await _Crawl(workspace, start, crawler).run(options, on_page)


class _Crawl:
    """Posts are stored before the step that found them is recorded, so a kill costs one page at most."""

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
        place: CrawlTarget | None = self._crawls.get(self._start, [self._start]).get(
            self._start, CrawlTarget(self._start)
        )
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
            self._note(place, error)
            return
        self._failures = 0
        self._queued.add(place.url)
        places = self._read(place, found) if isinstance(found, Stretch) else self._follow(place, found)
        self._crawls.save(self._start, places)

    def _note(self, place: CrawlTarget, error: ServiceError) -> None:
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

    def _read(self, place: CrawlTarget, stretch: Stretch) -> list[CrawlTarget]:
        posts = thread_documents(stretch.thread, self._workspace.author_secret)
        store_own(self._workspace, posts, self._result.posts)
        self._cursors.add((place.url, place.cursor or place.url))
        more = stretch.more and (place.url, stretch.cursor) not in self._cursors
        return [replace(place, waiting=more, cursor=stretch.cursor)]

    def _follow(self, place: CrawlTarget, listing: Listing) -> list[CrawlTarget]:
        guesses = place.guesses + listing.guessed
        links = listing.links if guesses <= MOST_GUESSES else []
        if place.url == self._start and not links:
            raise BadInput(
                f"{place.url} shows neither posts nor a list of threads. It may need a sign-in or scripts, "
                "or a profile of its own (see docs/forums.md)."
            )
        known = self._crawls.get(self._start, [*(link.url for link in links), listing.next or ""])
        due = [
            CrawlTarget(link.url, True, link.stamp, old.cursor if old else "", guesses)
            for link in links
            if _is_due(old := known.get(link.url), link.stamp) and link.url not in self._queued
        ]
        # Lists put the threads with new posts first, so the news ends at a page that has none.
        news = any(p.cursor or p.url not in known for p in due) or any(k.waiting for k in known.values())
        if listing.next and links and (news or listing.next not in known):
            due += [CrawlTarget(listing.next, guesses=place.guesses)] * (listing.next not in self._queued)
        self._queued.update(each.url for each in due)
        return [replace(place, waiting=False, cursor=""), *reversed(due)]


def _is_due(known: CrawlTarget | None, stamp: str) -> bool:
    """Lists always are. A thread is unless its row looks as it did."""
    return not (known and known.cursor and stamp and stamp == known.stamp)
