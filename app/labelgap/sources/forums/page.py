"""Reads a parsed HTML page as a page of a forum."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from urllib.parse import quote, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelgap.core.document import Document
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.extract.html_tree import parse_html
from labelgap.sources.extract.main_text import title_and_date
from labelgap.sources.forums import discourse
from labelgap.sources.forums.by_structure import PostFinder
from labelgap.sources.forums.dates import DateReader
from labelgap.sources.forums.markup import (
    PostMarkup,
    first_match,
    one_line,
    post_text,
    posts_by_profile,
    remove,
)
from labelgap.sources.forums.posts import Post, Thread, thread_documents
from labelgap.sources.forums.profiles import ForumProfile, common_markup

_FORUM_ADDRESS = re.compile(
    r"""forum | /(?:show|view)?(?:thread|topic)s?\b | /posts/\d
    | (?:[/.]|/\w{1,20}[-_])(?:discuss(?:ions?)?|community|(?:message)?boards?|bbs|talk)[/.]""",
    re.IGNORECASE | re.VERBOSE,
)
_FORUM_MARKUP = "[itemtype*=DiscussionForumPosting], [itemtype*=QAPage], body[class*=forum], body.bbpress"
_ARTICLE_MARKUP = 'meta[property="og:type"][content=article], [itemtype*=Article], [itemtype*=BlogPosting]'
_LATER_PAGE = re.compile(r"(?:\b(?:page|seite)[-=/]?|/p)(?!1\b)[1-9]\d{0,3}\b|\b(?:start|offset|st)=[1-9]")
_BEFORE_SITE_NAME = re.compile(r" [-|–•] (?!.* [-|–•] )")
_TITLE_CHARACTERS = 500
_TITLE_LABELS = ".label, .label-append, .prefix, .ipsBadge"


class ForumPage:
    """`today` is the day on which the page was fetched. Without `url`, the one that it declares is used."""

    def __init__(
        self, tree: LexborHTMLParser, url: str | None, profiles: Sequence[ForumProfile], today: date | None
    ) -> None:
        self._tree = tree
        self.url = url or self._declared_url()
        self.is_discourse = discourse.is_discourse_page(self._tree)
        if self.is_discourse and not self._tree.css_first(".crawler-post"):
            self._tree = parse_html("".join(node.text() for node in self._tree.tags("noscript")))
        self.profiles = [profile for profile in profiles if profile.applies_to(self.url)]
        # The first profile whose selectors find a post here.
        self.profile = next((profile for profile in self.profiles if _finds_posts(profile, self.root)), None)
        self._today = today

    @property
    def root(self) -> LexborNode:
        assert self._tree.root
        return self._tree.root

    @cached_property
    def base(self) -> str:
        """What the page's links are relative to."""
        node = self._tree.css_first("base[href]")
        return urljoin(self.url or "", node.attributes["href"] if node else "")

    def thread(self, *, in_forum: bool = False, quotes: bool = False) -> Thread | None:
        """The page's posts, or None if it is not a thread. This takes the tree apart, so get links first."""
        later_page = _LATER_PAGE.search(self.url or "") or self.root.css_first(common_markup()["previous"])
        profile = self.profile
        title, date_reader = self._title(profile), DateReader(self.root.text(separator=" "), self._today)
        positions = [one_line(node) for node in self.root.css(discourse.POSITION)]
        found = posts_by_profile(self.root, profile) if profile else self._by_structure(in_forum)
        if self.is_discourse and self.url:
            found = discourse.with_json_ids(found, positions, self.url)
        posts = tuple(
            Post(
                text=post_text(post.body, quotes=quotes),
                author=post.author,
                date=date_reader.date(post.dates),
                url=self._link(post),
                id=post.id,
                opens=not (later_page or place),
            )
            for place, post in enumerate(found)
        )
        return Thread(title, posts) if posts else None

    def _by_structure(self, in_forum: bool) -> list[PostMarkup]:
        likely = in_forum or bool(_FORUM_ADDRESS.search(self.url or ""))
        if not likely and self.root.css_first(_ARTICLE_MARKUP):
            return []
        structure = PostFinder(self.root, in_forum=likely or bool(self.root.css_first(_FORUM_MARKUP)))
        return structure.posts() or (structure.single_post() if in_forum else [])

    def _title(self, profile: ForumProfile | None) -> str:
        declared = (title_and_date(self._tree)[0] or "")[:_TITLE_CHARACTERS]
        if profile and (heading := first_match(self.root, profile.title)) is not None:
            remove(heading, _TITLE_LABELS)
            return one_line(heading)
        # A heading that the page's title repeats is the thread's; the title adds the site's name to it.
        headings = [text for text in map(one_line, self.root.css("h1, h2, h3")) if text and text in declared]
        own = _BEFORE_SITE_NAME.split(declared)[0]
        return max((text for text in headings if 2 * len(text) > len(own)), key=len, default=own)

    def _link(self, post: PostMarkup) -> str | None:
        return f"{self.url}#{quote(post.anchor)}" if self.url and post.anchor else self.url

    def _declared_url(self) -> str | None:
        node = first_match(self.root, 'link[rel=canonical], meta[property="og:url"]')
        attributes = node.attributes if node else {}
        return canonical_url(attributes.get("href") or attributes.get("content") or "")


@dataclass(frozen=True, slots=True)
class PostSplitter:
    """Splits pages from a search or a file into posts. `secret` is the key for hashing authors."""

    secret: bytes = field(repr=False)
    profiles: Sequence[ForumProfile]

    def posts(self, tree: LexborHTMLParser, url: str | None, fetched: date | None) -> list[Document]:
        """A document for each post, or none if the page is not a thread. The tree is no use afterwards."""
        thread = ForumPage(tree, url, self.profiles, fetched).thread()
        return thread_documents(thread, self.secret) if thread else []


def _finds_posts(profile: ForumProfile, page: LexborNode) -> bool:
    return any(post.css_first(profile.body) for post in page.css(profile.post))
