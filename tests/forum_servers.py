"""Forums on loopback: the same invented threads in each engine's markup, and a Discourse."""

import datetime
import secrets
from dataclasses import dataclass
from html import escape

from tests.servers import Answer, Site

SIGNATURE = "Type 2 since spring, walking every morning"
QUOTED = "My neighbour swears that it cured her hiccups"
PER_PAGE = 3


@dataclass
class Message:
    id: int
    author: str
    text: str

    @property
    def date(self):
        return datetime.date(2021, 3, 13) + datetime.timedelta(days=self.id % 500)


# For each engine: a post, the title of a thread, a row in the list of threads, and the link to the next page.
MARKUP = {
    "phpbb": (
        '<div id="p{id}" class="post bg1"><dl class="postprofile"><dt>{author}</dt><dd>Joined: Jan 02, 2009'
        '</dd></dl><div class="postbody"><p class="author">by <a class="username">{author}</a> » '
        '{date:%a %b %d, %Y} 1:05 pm</p><div class="content"><blockquote><cite>Ida wrote:</cite>{quoted}'
        '</blockquote>{text}</div><div id="sig{id}" class="signature">{signature}</div></div></div>',
        '<h2 class="topic-title">{title}</h2>',
        '<li class="row"><dl><dt><a class="topictitle" href="{href}">{title}</a></dt><dd class="posts">'
        '{replies}</dd><dd class="views">{views}</dd></dl></li>',
        '<div class="pagination"><ul><li class="arrow next"><a href="{href}"></a></li></ul></div>',
    ),
    "xenforo": (
        '<article class="message" data-author="{author}" data-content="post-{id}"><header class="message-'
        'attribution"><time datetime="{date}T10:00:00+0000">Monday</time></header><article class="message-'
        'body"><div class="bbWrapper"><blockquote class="bbCodeBlock--quote">{quoted}'
        "</blockquote>{text}</div>"
        '</article><aside class="message-signature"><div class="bbWrapper">{signature}</div>'
        "</aside></article>",
        '<h1 class="p-title-value"><span class="label">Question</span>{title}</h1>',
        '<div class="structItem structItem--thread"><div class="structItem-title">'
        '<a href="{href}">{title}</a>'
        "</div><dl><dt>Replies</dt><dd>{replies}</dd></dl><dl><dt>Views</dt><dd>{views}</dd></dl></div>",
        '<a class="pageNav-jump--next" href="{href}">Onward</a>',
    ),
    "vbulletin": (
        '<li class="postcontainer" id="post_{id}"><span class="postdate">{date:%d.%m.%Y}, 01:56 PM</span>'
        '<a class="username">{author}</a><blockquote class="postcontent"><div class="bbcode_container">'
        '{quoted}</div>{text}</blockquote><blockquote class="signature">{signature}</blockquote></li>',
        '<h1>Thread: <span class="threadtitle">{title}</span></h1>',
        '<li class="threadbit"><a id="thread_title_1" href="{href}">{title}</a><ul>'
        "<li>Replies: {replies}</li>"
        "<li>Views: {views}</li></ul></li>",
        '<a rel="next" href="{href}">Onward</a>',
    ),
    "invision": (
        '<article class="cPost" id="elComment_{id}"><aside><h3 class="cAuthorPane_author">'
        "<a>{author}</a></h3>"
        '</aside><div class="ipsComment_meta"><time datetime="{date}T10:00:00Z">Monday</time></div><div '
        'data-role="commentContent"><blockquote class="ipsQuote">{quoted}</blockquote><p>{text}</p></div>'
        '<div data-role="memberSignature">{signature}</div></article>',
        '<h1 class="ipsType_pageTitle">{title}</h1>',
        '<li class="ipsDataItem"><h4 class="ipsDataItem_title"><a href="{href}">{title}</a></h4>'
        "<span>{replies} replies</span><span>{views} views</span></li>",
        '<ul><li class="ipsPagination_next"><a href="{href}">Onward</a></li></ul>',
    ),
    "unknown": (
        '<div class="reply" id="r{id}"><div class="who"><a href="/user/{author}">{author}</a><p>Member since '
        'May 2, 2009</p></div><span>{date:%d %B %Y}</span><div class="says"><blockquote>{quoted}</blockquote>'
        '{text}</div><div class="signature">{signature}</div></div>',
        "<h1>{title}</h1>",
        '<li><a href="{href}">{title}</a> <span>{replies} replies, {views} views</span></li>',
        '<a href="{href}">Next ›</a>',
    ),
}


def page(title, body):
    menu = '<nav><a href="/elsewhere">Some other section of this very large site</a></nav>'
    return (
        f"<html><head><title>{escape(title)} - Invented Forum</title></head><body>{menu}{body}</body></html>"
    )


def thread_page(engine, title, messages, onward=""):
    post, heading, _, _ = MARKUP[engine]
    posts = (
        post.format(**vars(m) | {"text": escape(m.text)}, date=m.date, quoted=QUOTED, signature=SIGNATURE)
        for m in messages
    )
    return page(title, f"{heading.format(title=escape(title))}<div>{''.join(posts)}</div>{onward}")


class _Forum(Site):
    """`threads` gives each title its messages, the most recently answered thread last."""

    def __init__(self, robots=None):
        super().__init__(robots=robots)
        self.threads = {}
        self.numbers = {}

    def post(self, title, text=None, author=None):
        number = len(self.messages) + 1
        text = text or f"On day {number} of the tablets I slept well and felt {'very ' * (number % 7)}rested."
        self.threads[title] = [
            *self.threads.pop(title, []),
            Message(number, author or f"member{number}", text),
        ]
        self.numbers.setdefault(title, len(self.numbers) + 1)
        self._serve(title)

    def fill(self, *lengths):
        for number, length in enumerate(lengths):
            for _ in range(length):
                self.post(f"Question number {number} about sleeping")
        return self

    @property
    def messages(self):
        return [message for thread in self.threads.values() for message in thread]


class Forum(_Forum):
    def __init__(self, engine, robots=None):
        super().__init__(robots)
        self.engine = engine
        self.start = self.route("/forum/", self._list)

    def _serve(self, title):
        self.route(f"/topic/{self.numbers[title]}", lambda request: self._thread(title, request))

    def _slice(self, items, request):
        number = int(request.params.get("page", 1))
        onward = MARKUP[self.engine][3].format(href=f"{request.path}?page={number + 1}")
        return items[(number - 1) * PER_PAGE :][:PER_PAGE], onward * (number * PER_PAGE < len(items))

    def _thread(self, title, request):
        return thread_page(self.engine, title, *self._slice(self.threads[title], request))

    def _list(self, request):
        titles, onward = self._slice(list(reversed(self.threads)), request)
        rows = (
            MARKUP[self.engine][2].format(
                href=f"../topic/{self.numbers[title]}?sid={secrets.token_hex(16)}",
                title=escape(title),
                replies=len(self.threads[title]) - 1,
                views=len(self.requests),
            )
            for title in titles
        )
        return page("Sleep", f"<h1>Sleep</h1><ul>{''.join(rows)}</ul>{onward}")


class Discourse(_Forum):
    """Installed under a path, as some are."""

    HEAD = '<html><head><meta name="generator" content="Discourse 3.2"></head><body>'

    def __init__(self):
        super().__init__("User-agent: *\nDisallow: /talk/search")
        self.start = self.route("/talk/", self.HEAD)
        self.route("/talk/latest.json", self._list)

    def _serve(self, title):
        path = f"/talk/t/{self.numbers[title]}"
        self.route(f"{path}.json", lambda _: self._topic(title))
        self.route(f"{path}/posts.json", lambda request: self._posts(title, request))
        self.route(f"/talk/t/slug/{self.numbers[title]}", lambda _: self._for_crawlers(title))

    def _json(self, title):
        return [
            {
                "id": m.id,
                "post_number": number,
                "username": m.author,
                "created_at": f"{m.date}T10:00:00.000Z",
                "cooked": f'<aside class="quote"><blockquote>{QUOTED}</blockquote></aside><p>{m.text}</p>',
            }
            for number, m in enumerate(self.threads[title], start=1)
        ]

    def _topic(self, title):
        posts = self._json(title)
        stream = {"posts": posts[:20], "stream": [post["id"] for post in posts]}
        return {"title": title, "slug": "slug", "post_stream": stream}

    def _posts(self, title, request):
        ids = [int(value) for name, value in request.pairs if name == "post_ids[]"]
        if len(ids) > 20:
            return Answer(status=400)
        return {"post_stream": {"posts": [post for post in self._json(title) if post["id"] in ids]}}

    def _for_crawlers(self, title):
        posts = (
            f'<div class="crawler-post"><span class="creator">{p["username"]}</span><time datetime='
            f'"{p["created_at"]}"></time><span itemprop="position">{p["post_number"]}</span>'
            f'<div class="post">{p["cooked"]}</div></div>'
            for p in self._json(title)
        )
        return f"{self.HEAD}<noscript><h1>{title}</h1>{''.join(posts)}</noscript>"

    def _list(self, request):
        number = int(request.params.get("page", 0))
        titles = list(reversed(self.threads))[number * PER_PAGE :]
        topics = [{"id": self.numbers[t], "posts_count": len(self.threads[t])} for t in titles[:PER_PAGE]]
        more = f"/talk/latest?page={number + 1}" if titles[PER_PAGE:] else None
        return {"topic_list": {"topics": topics, "more_topics_url": more}}


def forum_of(engine):
    return Discourse() if engine == "discourse" else Forum(engine)
