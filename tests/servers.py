"""Real HTTP servers on loopback: a programmable one, and fakes of the outside services.

    with PubMed([Record("11", "Zorvatin and hiccups", "Two patients had hiccups.")]) as pubmed:
        pubmed.script("/efetch.fcgi", Answer(status=429))  # the first call fails
        settings = Settings(pubmed_url=pubmed.url)

To replay a recording, route a path to it: `server.route("/search", replay(path))`.
"""

import contextlib
import datetime
import json
import mimetypes
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    # From the query string and the form.
    params: dict
    headers: object
    time: float
    # The same in order, with repeated names kept.
    pairs: list
    body: str


@dataclass
class Answer:
    """A body is bytes, text, an iterator of bytes to stream, or else JSON."""

    body: object = b""
    status: int = 200
    type: str | None = None
    headers: dict = field(default_factory=dict)


def replay(path, status=200):
    return Answer(path.read_bytes(), status, mimetypes.guess_type(path)[0])


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


def html_page(title, *paragraphs):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return f"<!doctype html><html><head><title>{escape(title)}</title></head><body><main>{body}</main></body>"


class Server:
    """Routes map a path to an Answer, a body, or a function from a Request to either. Others get 404."""

    def __init__(self, routes=None, tls=None):
        self.routes = dict(routes or {})
        self.requests = []
        self._scripts = defaultdict(deque)
        self._closing = threading.Event()
        self._http = _HttpServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def route(self, path, answer):
        self.routes[path] = answer
        return self.url + path

    def script(self, path, *answers):
        """The next requests for `path` get these in turn. None lets one through to its route."""
        self._scripts[path].extend(answers)

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def hang(self, request):
        """A route that never answers."""
        self._closing.wait()
        raise ConnectionAbortedError

    def hang_up(self, request):
        """A route that closes the connection without a word."""
        raise ConnectionAbortedError

    def drip(self, request):
        """A route whose body comes a byte at a time, for ever."""
        return Answer(iter(lambda: b"" if self._closing.wait(0.02) else b" ", b""), type="text/html")

    def answer(self, request):
        self.requests.append(request)
        script = self._scripts[request.path]
        answer = script.popleft() if script else None
        if answer is None:
            answer = self.routes.get(request.path, Answer("Not found", 404))
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Answer) else Answer(answer)


class _HttpServer(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        pairs = parse_qsl(url.query) + parse_qsl(form)
        request = Request(self.command, url.path, dict(pairs), self.headers, time.monotonic(), pairs, form)
        with contextlib.suppress(ConnectionError):
            self._send(self.server.owner.answer(request))

    do_POST = do_GET

    def _send(self, answer):
        body, media_type = answer.body, "application/octet-stream"
        if isinstance(body, dict | list):
            body, media_type = json.dumps(body).encode(), "application/json"
        elif isinstance(body, str):
            body, media_type = body.encode(), "text/html; charset=utf-8"
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        self.send_response(answer.status)
        for name, value in {"Content-Type": answer.type or media_type, **length, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Site(Server):
    """A web site. The fetcher visits it only with LABELGAP_TRUSTED_HOSTS=127.0.0.1."""

    def __init__(self, pages=None, robots=None, tls=None):
        super().__init__(pages, tls)
        if robots is not None:
            self.route("/robots.txt", Answer(robots, type="text/plain"))

    @property
    def links(self):
        return [self.url + path for path in self.routes if path != "/robots.txt"]


@dataclass(frozen=True)
class Record:
    pmid: str
    title: str
    abstract: str = ""
    doi: str | None = None
    year: int = 2020
    types: tuple = ("Journal Article",)
    # Each is "Heading" or "Heading/qualifier". A record without any is not indexed yet.
    mesh: tuple = ()
    # Each is "Surname, Initials".
    authors: tuple = ()
    journal: str = ""
    # The day on which PubMed got it.
    entered: datetime.date | None = None

    def _headings(self):
        headings = defaultdict(list)
        for heading, *qualifier in (entry.split("/", 1) for entry in self.mesh):
            headings[heading] += qualifier
        return headings.items()

    def xml(self):
        types = "".join(f"<PublicationType>{name}</PublicationType>" for name in self.types)
        doi = f'<ArticleId IdType="doi">{escape(self.doi)}</ArticleId>' if self.doi else ""
        authors = "".join(
            "<Author><LastName>{}</LastName><Initials>{}</Initials></Author>".format(*name.split(", "))
            for name in self.authors
        )
        mesh = "".join(
            f"<MeshHeading><DescriptorName>{escape(heading)}</DescriptorName>"
            f"{''.join(f'<QualifierName>{escape(one)}</QualifierName>' for one in qualifiers)}</MeshHeading>"
            for heading, qualifiers in self._headings()
        )
        return (
            f"<PubmedArticle><MedlineCitation><PMID>{self.pmid}</PMID><Article><Journal><JournalIssue>"
            f"<PubDate><Year>{self.year}</Year></PubDate></JournalIssue>"
            f"<Title>{escape(self.journal)}</Title></Journal><AuthorList>{authors}</AuthorList>"
            f"<ArticleTitle>{escape(self.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(self.abstract)}</AbstractText></Abstract>"
            f"<PublicationTypeList>{types}</PublicationTypeList></Article>"
            f"<MeshHeadingList>{mesh}</MeshHeadingList></MedlineCitation>"
            f"<PubmedData><ArticleIdList>{doi}</ArticleIdList></PubmedData></PubmedArticle>"
        )

    def json(self):
        authors = [
            dict(zip(("lastName", "initials"), name.split(", "), strict=True)) for name in self.authors
        ]
        mesh = [
            {
                "descriptorName": heading,
                "meshQualifierList": {"meshQualifier": [{"qualifierName": q} for q in own]},
            }
            for heading, own in self._headings()
        ]
        return {
            "id": self.pmid,
            "source": "MED",
            "pmid": self.pmid,
            "doi": self.doi,
            "title": self.title,
            "abstractText": self.abstract,
            "firstPublicationDate": f"{self.year}-01-01",
            "pubTypeList": {"pubType": list(self.types)},
            "authorList": {"author": authors},
            "journalInfo": {"journal": {"title": self.journal or None}},
            "meshHeadingList": {"meshHeading": mesh},
        }


class _Searchable(Server):
    """`hits` is what every query finds, or a function from the query to what it finds."""

    def __init__(self, hits, routes):
        super().__init__(routes)
        self._hits = hits

    def _page(self, query, start, size):
        """A slice of the hits, and how many there are in all."""
        hits = list(self._hits(query) if callable(self._hits) else self._hits)
        return hits[start : start + size], len(hits)


class PubMed(_Searchable):
    """Serves Records, whatever the query; see `pubmed_index.py`. Set LABELGAP_PUBMED_URL to its `url`."""

    def __init__(self, hits=()):
        super().__init__(hits, {"/esearch.fcgi": self._search, "/efetch.fcgi": self._fetch})
        self._records = {} if callable(hits) else {record.pmid: record for record in hits}

    def _search(self, request):
        params = request.params
        records, count = self._page(params["term"], int(params["retstart"]), int(params["retmax"]))
        self._records.update({record.pmid: record for record in records})
        return {"esearchresult": {"count": str(count), "idlist": [record.pmid for record in records]}}

    def _fetch(self, request):
        records = filter(None, map(self._records.get, request.params["id"].split(",")))
        xml = "".join(record.xml() for record in records)
        return Answer(f"<PubmedArticleSet>{xml}</PubmedArticleSet>", type="text/xml")


class EuropePmc(_Searchable):
    """Serves Records. Set LABELGAP_EUROPEPMC_URL to its `url`."""

    def __init__(self, hits=()):
        super().__init__(hits, {"/search": self._search})

    def _search(self, request):
        cursor, size = request.params["cursorMark"], int(request.params["pageSize"])
        start = 0 if cursor == "*" else int(cursor.removeprefix("A+/="))
        records, count = self._page(request.params["query"], start, size)
        more = {"nextCursorMark": f"A+/={start + size}"} if start + size < count else {}
        return {"hitCount": count, **more, "resultList": {"result": [record.json() for record in records]}}


class Searxng(_Searchable):
    """Serves links. Set LABELGAP_SEARXNG_URL to its `url`."""

    def __init__(self, hits=()):
        super().__init__(hits, {"/search": self._search})

    def _search(self, request):
        urls, _ = self._page(request.params["q"], (int(request.params["pageno"]) - 1) * 20, 20)
        results = [{"url": url, "title": "Engine title", "content": "Engine snippet"} for url in urls]
        return {"results": results, "unresponsive_engines": []}


class Brave(_Searchable):
    """Serves links. Set LABELGAP_BRAVE_URL to its `url` and LABELGAP_BRAVE_KEY to its `key`."""

    key = "brave-test-key"

    def __init__(self, hits=()):
        super().__init__(hits, {"/web/search": self._search})

    def _search(self, request):
        query, page, size = request.params["q"], int(request.params["offset"]), int(request.params["count"])
        if request.headers["X-Subscription-Token"] != self.key:
            return Answer({"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
        if len(query) > 400 or len(query.split()) > 50 or size > 20 or page > 9:
            return Answer({"type": "ErrorResponse", "error": {"code": "VALIDATION"}}, 422)
        urls, count = self._page(query, page * size, size)
        results = [{"url": url, "title": "Engine title", "description": "Engine snippet"} for url in urls]
        web = {"web": {"results": results}} if results else {}
        return {"query": {"more_results_available": (page + 1) * size < count}, **web}


class SerpApi(_Searchable):
    """Serves links. Set LABELGAP_SERPAPI_URL to its `url` and LABELGAP_SERPAPI_KEY to its `key`."""

    key = "serpapi-test-key"

    def __init__(self, hits=()):
        super().__init__(hits, {"/search.json": self._search})

    def _search(self, request):
        if request.params["api_key"] != self.key:
            return Answer({"error": "Invalid API key."}, 401)
        start = int(request.params["start"])
        urls, count = self._page(request.params["q"], start, 10)
        results = [{"link": url, "title": "Engine title", "snippet": "Engine snippet"} for url in urls]
        found = {"organic_results": results} if results else {"error": "No results for this query."}
        more = {"serpapi_pagination": {"next": f"{self.url}/search.json"}} if start + 10 < count else {}
        return {"search_metadata": {"status": "Success"}, **found, **more}
