"""Posts as a forum shows them, and the Documents that they become."""

import datetime
import re
from dataclasses import dataclass

from labelgap.core.digest import digest
from labelgap.core.document import Document, Kind, site_of
from labelgap.sources.cleaning.authors import hashed_author
from labelgap.sources.cleaning.text import clean_post, under_title

KEY_PREFIX = "post:"
NAME = "[name]"

_ADDRESSED = re.compile(r"(?<!\w)@(\w(?:[\w.-]{0,40}\w)?)")


@dataclass(frozen=True, slots=True)
class Post:
    """One post, not yet cleaned."""

    text: str
    author: str = ""
    date: datetime.date | None = None
    url: str | None = None
    # The forum's own id, where it is known to stand for one post on the whole site.
    id: str = ""
    # Whether it is the first post of its thread.
    opens: bool = False


@dataclass(frozen=True, slots=True)
class Thread:
    """The posts on one page of a thread."""

    title: str
    posts: tuple[Post, ...]


def thread_documents(thread: Thread, secret: bytes) -> list[Document]:
    """A cleaned document for each post. Only the opening one starts with the title, so that counts once."""
    title = " ".join(clean_post(thread.title).split())
    members = {post.author.casefold() for post in thread.posts}
    documents = []
    for post in thread.posts:
        text = under_title(title if post.opens else None, clean_post(_without_names(post, members)))
        if any(map(str.isalnum, text.replace(NAME, ""))):
            author = hashed_author(post.author, secret)
            key = _key(post, author, title, text)
            documents.append(
                Document(key, Kind.POST, text, title or None, post.url, date=post.date, author=author)
            )
    return documents


def _without_names(post: Post, members: set[str]) -> str:
    """The text without its signature and any "@member". Other words stay, as people write "@bedtime"."""
    above, _, last_line = post.text.rpartition("\n")
    signed = above and last_line.strip("-–—~ .").casefold() == post.author.casefold()
    text = above if signed else post.text
    return _ADDRESSED.sub(lambda found: NAME if found[1].casefold() in members else found[0], text)


def _key(post: Post, author: str | None, title: str, text: str) -> str:
    """The same whether crawled, found or imported. It holds the author, as two forums can share ids."""
    start = f"{KEY_PREFIX}{site_of(post.url)}"
    return f"{start}:{post.id}:{digest(author)[:6]}" if post.id else f"{start}:{digest(author, title, text)}"
