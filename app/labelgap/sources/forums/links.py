"""The links that a crawl follows from a page: to threads, to sections, and to the next page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborNode

from labelgap.core.digest import digest
from labelgap.sources.cleaning.urls import canonical_url
from labelgap.sources.forums.dates import without_relative_dates
from labelgap.sources.forums.markup import ancestors, class_and_id, one_line, select
from labelgap.sources.forums.outline import MEMBER_LINK
from labelgap.sources.forums.page import ForumPage
from labelgap.sources.forums.profiles import common_markup

_NEXT_TEXT = re.compile(r"(?:next(?: page)?|weiter|suivante?|siguiente) ?[>›»→]?|[>›→]", re.IGNORECASE)
_PAGER = re.compile(r"pag(?:er|ing|inat|e-?nav|e-?link|es\b)")
_ACTION = re.compile(r"[/=](?:log-?(?:in|out)|sign-?(?:in|up)|register|search|reply|tags?)(?:[/.?&]|$)", re.I)
_VIEW_COUNTER = re.compile(r"views?:? [\d.,]+[km]?|[\d.,]+[km]? views?")
# In running text, the number before "views 23" is the count of replies.
_VIEWS = re.compile(r"\bviews: [\d.,]+[km]?|(?<![\d.,])[\d.,]++[km]? views?\b(?!:? \d)")
_DIGITS = re.compile(r"\d+")
_ROW_TAGS = ("tr", "li", "article")
_ROW_NAME = re.compile(r"(?:^| )(?:structitem|\S*row|\S*item)(?: |$)")
_ROW_DEPTH = 6


@dataclass(frozen=True, slots=True)
class ThreadLink:
    url: str
    # Changes when the thread has new posts. Empty when its list doesn't tell.
    stamp: str = ""


def listed_links(page: ForumPage) -> list[ThreadLink]:
    """The threads and sections that a profile finds on the page."""
    for profile in page.profiles:
        if nodes := [*select(page.root, profile.threads), *select(page.root, profile.sections)]:
            return _links(page, nodes)
    return []


def guessed_links(page: ForumPage) -> list[ThreadLink]:
    """The likely threads of a forum without a profile: each row's first link, in the main kinds of row."""
    around = {node.mem_id for node in select(page.root, common_markup()["menus"])}
    groups: defaultdict[tuple[str, ...], dict[int, LexborNode]] = defaultdict(dict)
    for node in page.root.css("a[href]"):
        above = list(ancestors(node))
        href = node.attributes.get("href") or ""
        if _is_title(node, href) and _target(page, node) and around.isdisjoint(a.mem_id for a in above):
            groups[tuple(a.tag or "" for a in above)].setdefault(_row(node).mem_id, node)
    sizes = {kind: sum(len(one_line(node)) for node in nodes.values()) for kind, nodes in groups.items()}
    chosen = (kind for kind, size in sizes.items() if 4 * size >= max(sizes.values()))
    firsts: dict[int, LexborNode] = {}
    for kind in chosen:
        firsts = groups[kind] | firsts
    return _links(page, firsts.values())


def next_page(page: ForumPage) -> str | None:
    selectors = [*(profile.next for profile in page.profiles), common_markup()["next"]]
    marked = (node for selector in selectors for node in select(page.root, selector))
    worded = (node for node in page.root.css("a[href]") if _NEXT_TEXT.fullmatch(one_line(node)))
    for nodes in (marked, worded, _numbered_next(page)):
        for node in nodes:
            if (url := _target(page, node)) and not _leaves_thread(node):
                return url
    return None


def _numbered_next(page: ForumPage) -> Iterable[LexborNode]:
    """In a row of page numbers, the link after the current page, which is the number that is no link."""
    for pager in page.root.css("[class*=pag i]"):
        if _PAGER.search(class_and_id(pager)) and not _in_a_row(pager):
            links = {one_line(a): a for a in pager.css("a[href]") if _target(page, a)}
            current = [n for n in re.findall(r"\b\d{1,5}\b", one_line(pager)) if n not in links]
            yield from (links[after] for n in current if (after := str(int(n) + 1)) in links)


def _in_a_row(pager: LexborNode) -> bool:
    """Whether every number is a link, as in the pager that a list shows beside a long thread."""
    return not any(
        map(str.isdigit, Counter(one_line(pager).split()) - Counter(map(one_line, pager.css("a"))))
    )


def _leaves_thread(node: LexborNode) -> bool:
    said = f"{one_line(node)} {node.attributes.get('href')}".lower()
    return any(
        words in said for words in ("next thread", "next topic", "view=next", "goto=next", "prev_next=")
    )


def _is_title(node: LexborNode, href: str) -> bool:
    text = one_line(node)
    is_paging = _NEXT_TEXT.fullmatch(text) or not any(map(str.isalpha, text))
    return not (is_paging or "#" in href or MEMBER_LINK.search(href) or _ACTION.search(href))


def _links(page: ForumPage, nodes: Iterable[LexborNode]) -> list[ThreadLink]:
    found = {url: node for node in nodes if (url := _target(page, node))}
    return [ThreadLink(url, _stamp(page, node)) for url, node in found.items()]


def _target(page: ForumPage, node: LexborNode) -> str | None:
    """Where a link leads, if that is another page of the same site."""
    here = page.url or ""
    try:
        url = canonical_url(urljoin(page.base, node.attributes.get("href") or here))
    except ValueError:
        return None
    return url if url and url != here and urlsplit(url).netloc == urlsplit(here).netloc else None


def _row(link: LexborNode) -> LexborNode:
    near = [node for node, _ in zip(ancestors(link), range(_ROW_DEPTH), strict=False)]
    rows = (node for node in near if node.tag in _ROW_TAGS or _ROW_NAME.search(class_and_id(node)))
    return next(rows, near[0])


def _stamp(page: ForumPage, link: LexborNode) -> str:
    """A hash of the thread's row in a list, less what changes without new posts: views, "an hour ago"."""
    row = _row(link).clone()
    for cell in select(row, "dl, dd, li, td, span"):
        said = one_line(cell).lower()
        if _VIEW_COUNTER.fullmatch(said) or ("views" in class_and_id(cell) and said.isdigit()):
            cell.decompose(recursive=False)
    text = _VIEWS.sub("", without_relative_dates(one_line(row).lower()))
    exact = [node.attributes.get("datetime") for node in row.css("[datetime]")]
    tells = exact or _DIGITS.search(text.replace(one_line(link).lower(), ""))
    return digest(text, exact, [_target(page, node) for node in row.css("a[href]")]) if tells else ""
