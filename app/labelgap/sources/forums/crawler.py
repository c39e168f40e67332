"""Fetches one page of a forum, and says what it holds and where it leads."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from pydantic import ValidationError

from labelgap.core.digest import digest
from labelgap.core.document import site_of
from labelgap.core.errors import BadInput, ServiceError
from labelgap.sources.extract.html_tree import parse_html
from labelgap.sources.forums import discourse
from labelgap.sources.forums.links import ThreadLink, guessed_links, listed_links, next_page
from labelgap.sources.forums.page import ForumPage
from labelgap.sources.forums.posts import Thread
from labelgap.sources.forums.profiles import ForumProfile
from labelgap.sources.net.fetcher import FetchedPage, Fetcher, UnreadablePage
from labelgap.sources.net.http import HttpClient, retrying


@dataclass(frozen=True, slots=True)
class ThreadList:
    """A page that lists threads or sections, with the URL of its next page."""

    links: Sequence[ThreadLink]
    next: str | None = None
    # No profile matched the page, so its links are guesses and may lead out of the forum.
    guessed: bool = False


@dataclass(frozen=True, slots=True)
class ThreadPart:
    """The posts of a thread that one request gave."""

    thread: Thread
    # Where to go on: a page's URL, or the id of Discourse's last post. With `more`, there is more already.
    cursor: str
    more: bool


class Crawler:
    def __init__(self, client: HttpClient, profiles: Sequence[ForumProfile], interval: float) -> None:
        self._client = client
        self._fetcher = Fetcher(client, crawl_interval=interval)
        self._profiles = profiles
        self._topic: tuple[str, discourse.Topic] | None = None
        self.pages = 0

    async def visit(self, url: str, cursor: str = "") -> ThreadList | ThreadPart:
        """Reads the list or thread at `url`, going on from `cursor` if given. Raises ServiceError."""
        try:
            if cursor.isdecimal():
                return await self._further_posts(url, int(cursor))
            page = await self._fetch(cursor or url)
            return self._json(page) if "json" in page.media_type else self._html(page, url)
        except ValidationError:
            raise UnreadablePage("is JSON, but not a list or a topic of Discourse") from None
        except BadInput as error:
            raise UnreadablePage(f"could not be read ({str(error).rstrip('.')})") from None

    async def _fetch(self, url: str) -> FetchedPage:
        page: FetchedPage = await retrying(self._client.settings)(self._fetcher.fetch, url)
        if self.pages and site_of(page.url) != site_of(url):
            raise ServiceError("redirected to another site")
        self.pages += 1
        return page

    def _html(self, fetched: FetchedPage, first_page: str) -> ThreadList | ThreadPart:
        page = ForumPage(parse_html(fetched.html()), fetched.url, self._profiles, datetime.date.today())
        if page.is_discourse:
            return ThreadList([ThreadLink(discourse.json_url(fetched.url))])
        following = next_page(page)
        if not page.profile and (links := listed_links(page)):
            return ThreadList(links, following)
        guessed = [] if page.profile else guessed_links(page)
        if thread := page.thread(in_forum=True):
            # Where the newest posts come first, that is where to look next time.
            last = first_page if _newest_first(thread) else fetched.url
            return ThreadPart(thread, following or last, more=bool(following))
        return ThreadList(guessed, following, guessed=True)

    def _json(self, page: FetchedPage) -> ThreadList | ThreadPart:
        if discourse.topic_in(page.url):
            topic = discourse.Topic.model_validate_json(page.content)
            self._topic = page.url, topic
            posts = topic.post_stream.posts
            return _thread_part(topic, posts, page.url, posts[-1].id if posts else 0)
        listed = discourse.TopicList.model_validate_json(page.content).topic_list
        links = [
            ThreadLink(discourse.topic_url(page.url, t.id), digest(t.model_dump())) for t in listed.topics
        ]
        more = listed.more_topics_url and discourse.json_url(urljoin(page.url, listed.more_topics_url))
        return ThreadList(links, more if more and site_of(more) == site_of(page.url) else None)

    async def _further_posts(self, url: str, last: int) -> ThreadPart:
        if not self._topic or self._topic[0] != url:
            self._topic = url, discourse.Topic.model_validate_json((await self._fetch(url)).content)
        topic = self._topic[1]
        stream, at_hand = topic.post_stream.stream, {post.id: post for post in topic.post_stream.posts}
        # If the last post read has been deleted since, the topic is read again.
        wanted = stream[stream.index(last) + 1 if last in stream else 0 :][: discourse.POSTS_PER_REQUEST]
        if missing := [id_ for id_ in wanted if id_ not in at_hand]:
            page = await self._fetch(discourse.posts_url(url, missing))
            at_hand |= {p.id: p for p in discourse.Topic.model_validate_json(page.content).post_stream.posts}
        posts = [at_hand[id_] for id_ in wanted if id_ in at_hand]
        return _thread_part(topic, posts, url, wanted[-1] if wanted else last)


def _thread_part(topic: discourse.Topic, posts: list[discourse.TopicPost], url: str, last: int) -> ThreadPart:
    more = topic.post_stream.stream[-1:] not in ([], [last])
    return ThreadPart(discourse.as_thread(topic, posts, url), str(last), more)


def _newest_first(thread: Thread) -> bool:
    dates = [post.date for post in thread.posts if post.date and not post.opens]
    return len(dates) > 1 and dates[0] > dates[-1]
