"""Reads forums that run on Discourse, which gives its lists and topics (threads) as JSON."""

import datetime
import re
from dataclasses import replace
from urllib.parse import quote, urlencode, urlsplit

from pydantic import BaseModel
from selectolax.lexbor import LexborHTMLParser

from labelgap.sources.extract.html_tree import parse_html
from labelgap.sources.forums.markup import PostMarkup, post_text
from labelgap.sources.forums.posts import Post, Thread

POSTS_PER_REQUEST = 20
POSITION = ".crawler-post [itemprop=position]"

_TOPIC = re.compile(r"/t/(?:(?!\d+(?:/|$))[^/]+/)?(\d+)")
_LIST = re.compile(r"/(?:c|tags?)/.+|/(?:latest|top)$")
_ROUTE = re.compile(r"/(?:(?:t|c|tags?)/.*|(?:latest|top|categories)(?:\.json)?)?$")
# The other types are notices of what moderators did, and their private remarks.
_REGULAR = 1


class TopicPost(BaseModel):
    id: int
    post_number: int
    post_type: int = _REGULAR
    username: str | None = None
    created_at: datetime.datetime | None = None
    cooked: str = ""
    hidden: bool = False
    user_deleted: bool = False


class _Stream(BaseModel):
    posts: list[TopicPost]
    stream: list[int] = []


class Topic(BaseModel):
    """The first posts of a topic with the ids of all, or, without a title, some further posts."""

    title: str = ""
    slug: str = "-"
    post_stream: _Stream


class _Listed(BaseModel):
    id: int
    highest_post_number: int | None = None
    posts_count: int | None = None
    last_posted_at: str | None = None


class _Topics(BaseModel):
    topics: list[_Listed]
    more_topics_url: str | None = None


class TopicList(BaseModel):
    topic_list: _Topics


def is_discourse_page(tree: LexborHTMLParser) -> bool:
    return tree.css_first("meta[name=generator][content^=Discourse], #data-discourse-setup") is not None


def base_of(url: str) -> str:
    """The URL of the forum's front page, which may have a path."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{_ROUTE.sub('', parts.path, count=1)}"


def topic_in(url: str) -> str | None:
    found = _TOPIC.search(urlsplit(url).path.removesuffix(".json"))
    return found[1] if found else None


def topic_url(url: str, topic: str | int) -> str:
    return f"{base_of(url)}/t/{topic}.json"


def json_url(url: str) -> str:
    """The URL of a topic's, category's or tag's JSON. For any other page, that of the latest topics."""
    if topic := topic_in(url):
        return topic_url(url, topic)
    parts = urlsplit(url)
    listed = _LIST.search(parts.path.removesuffix(".json").rstrip("/"))
    return f"{base_of(url)}{listed[0] if listed else '/latest'}.json" + f"?{parts.query}" * bool(parts.query)


def posts_url(url: str, ids: list[int]) -> str:
    return f"{url.removesuffix('.json')}/posts.json?{urlencode({'post_ids[]': ids}, doseq=True)}"


def as_thread(topic: Topic, posts: list[TopicPost], url: str) -> Thread:
    number = topic_in(url)
    page = f"{base_of(url)}/t/{quote(topic.slug, safe='%')}/{number}"
    public = (p for p in posts if p.post_type == _REGULAR and not (p.hidden or p.user_deleted))
    return Thread(topic.title, tuple(_post(post, page, f"{number}/{post.post_number}") for post in public))


def with_json_ids(found: list[PostMarkup], positions: list[str], url: str) -> list[PostMarkup]:
    """Gives the posts of a topic's HTML page the ids that its JSON gives them."""
    topic = topic_in(url)
    if not topic or len(positions) != len(found):
        return found
    numbers = (position.lstrip("#") for position in positions)
    return [
        replace(post, id=f"{topic}/{n}", anchor=f"post_{n}") for post, n in zip(found, numbers, strict=True)
    ]


def _post(post: TopicPost, page: str, post_id: str) -> Post:
    body = parse_html(post.cooked).body
    return Post(
        text=post_text(body) if body else "",
        author=post.username or "",
        date=post.created_at.date() if post.created_at else None,
        url=f"{page}/{post.post_number}",
        id=post_id,
        opens=post.post_number == 1,
    )
