"""Splits a page that came from a search or a file into posts, if it is a page of a forum."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

from labelgap.core.document import Document
from labelgap.sources.forums.page import ForumPage
from labelgap.sources.forums.posts import thread_documents
from labelgap.sources.forums.profiles import ForumProfile


@dataclass(frozen=True, slots=True)
class PostSplitter:
    secret: bytes = field(repr=False)
    profiles: Sequence[ForumProfile]

    def posts(self, html: str | bytes, url: str | None, fetched: datetime.date | None) -> list[Document]:
        """Empty for any other page."""
        thread = ForumPage(html, url, self.profiles, fetched).thread()
        return thread_documents(thread, self.secret) if thread else []
