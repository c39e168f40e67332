import asyncio
import threading
from dataclasses import replace

import pytest
from ddgs.ddgs import DDGS
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException, TimeoutException

from labelgap.core.settings import Settings
from labelgap.sources.search import brave, ddgs, searxng, serpapi, web
from labelgap.sources.search.query import search_queries
from labelgap.sources.search.results import ResultCollector, interleave
from labelgap.sources.search.searching import search
from labelgap.sources.search.table import available_sources
from tests.servers import Answer, Brave, PubMed, Record, Searxng, SerpApi, Site, html_page, replay
from tests.sources.online import ZORVA, found, keys, run

FAKES = {"brave": Brave, "searxng": Searxng, "serpapi": SerpApi}
MODULES = {"brave": brave, "searxng": searxng, "serpapi": serpapi}


@pytest.fixture(autouse=True)
def set_up(monkeypatch):
    for engine in (brave, searxng, ddgs):
        monkeypatch.setattr(engine, "INTERVAL", 0)
    monkeypatch.setenv("LABELGAP_TRUSTED_HOSTS", "127.0.0.1")
    monkeypatch.setenv("LABELGAP_BRAVE_KEY", Brave.key)
    monkeypatch.setenv("LABELGAP_SERPAPI_KEY", SerpApi.key)


@pytest.fixture
def site():
    with Site({f"/{n:02}": html_page(f"Page {n}", "Zorva gave me hiccups.") for n in range(25)}) as site:
        yield site


def ask(engine, hits=(), answer=None, **options):
    with FAKES[engine](hits) as server:
        if answer is not None:
            server.routes = dict.fromkeys(server.routes, answer)
        return found(engine, **{f"{engine}_url": server.url}, **options), server.requests


def links_from(engine, server):
    """Only the links, which are not followed."""
    collector = ResultCollector(engine, lambda *_: None)

    def gather(network):
        links = web.links(
            MODULES[engine].result_page, network, search_queries(ZORVA)[0], collector, lambda _: None
        )
        return interleave([links], 1000, collector)

    with server:
        return run(gather, **{f"{engine}_url": server.url}), collector.problems


def test_engines_are_on_only_when_set_up():
    assert available_sources(Settings(brave_key=None, serpapi_key=None)) == ["pubmed", "europepmc"]
    assert available_sources(Settings(searxng_url="x", ddgs=True))[2:] == [*FAKES, "ddgs"]


@pytest.mark.parametrize("engine", FAKES)
def test_paging_and_nothing_of_the_engines_survives(engine, site):
    result, _ = ask(engine, site.links[::-1], pages=22)
    assert keys(result) == [f"url:{link}" for link in site.links[3:]]
    assert result.status == "ok" and "Engine" not in repr(result)
    assert result.queries == (
        '"zorva" OR "zorvatin"',
        '("zorva" OR "zorvatin") ("side effects" OR "adverse reaction")',
    )


@pytest.mark.parametrize("engine", FAKES)
def test_none_is_not_a_failure(engine):
    result, _ = ask(engine)
    assert (result.status, result.documents) == ("ok", ())


def test_pages_are_fetched_while_the_search_goes_on(site):
    fetched = threading.Event()

    def first_page(_request):
        fetched.set()
        return html_page("First", "Zorva gave me hiccups.")

    def results(request):
        if "side effects" in request.params["q"]:
            return {"results": [{"url": site.links[9]}] if fetched.wait(10) else []}
        return {"results": [{"url": link} for link in site.links[:5]]}

    site.routes["/00"] = first_page
    result, _ = ask("searxng", answer=results, pages=2)
    assert [document.url for document in result.documents] == [site.links[0], site.links[9]]
    assert {request.path for request in site.requests} == {"/robots.txt", "/00", "/09"}


def test_only_the_result_pages_needed_are_paid_for(site):
    _, requests = ask("serpapi", site.links, pages=4)
    assert [request.params["start"] for request in requests] == ["0", "0"]


@pytest.mark.parametrize("engine", ["brave", "serpapi"])
def test_a_bad_key_is_named_but_not_shown(engine):
    result, _ = ask(engine, **{f"{engine}_key": "wrong-secret"})
    assert result.status == "failed" and f"LABELGAP_{engine.upper()}_KEY" in result.reason
    assert "wrong-secret" not in repr(result)


@pytest.mark.parametrize(
    ("engine", "answer", "reason", "tries"),
    [
        ("brave", Answer(status=429, headers={"X-RateLimit-Remaining": "0, 900"}), "for now", 4),
        ("brave", Answer(status=429, headers={"X-RateLimit-Remaining": "1, 0"}), "this month", 1),
        ("brave", {"type": "ErrorResponse"}, "unexpected shape", 1),
        ("searxng", Answer(status=403), "search.formats", 1),
        ("searxng", Answer({"error": "search error"}, 500), "500", 4),
        ("searxng", Answer({"error": "no query"}, 400), "400", 1),
        ("searxng", Answer(status=429), "429", 4),
        ("searxng", {"results": [], "unresponsive_engines": [["alpha", "CAPTCHA"]]}, "alpha: CAPTCHA", 1),
        ("serpapi", {"search_metadata": {"status": "Error"}, "error": f"No: {SerpApi.key}"}, "No: [key]", 1),
        ("serpapi", Answer({"error": "You have run out of searches."}, 429), "this month", 1),
        ("serpapi", Answer({"error": "Hourly limit."}, 429), "for now", 4),
    ],
)
def test_failures_never_look_like_none(engine, answer, reason, tries):
    result, requests = ask(engine, answer=answer, query=replace(ZORVA, terms=("hiccups",)))
    assert result.status == "failed" and reason in result.reason
    assert len(requests) == tries


def test_braves_limits_are_kept():
    server = Brave([f"https://site.test/{n}" for n in range(300)])
    urls, problems = links_from("brave", server)
    assert (len(urls), problems) == (200, [])
    assert server.requests[0].params.items() >= {"spellcheck": "false", "text_decorations": "false"}.items()
    result, _ = ask("brave", query=replace(ZORVA, terms=tuple(f"term {n}" for n in range(99))))
    assert result.status == "ok" and '"term 0"' in result.queries[0]


def test_a_page_that_two_engines_find_is_fetched_once(site):
    link = site.links[0]

    async def both(network):
        return await asyncio.gather(
            *(search(network, e, ZORVA, 5, lambda *_: None) for e in ("brave", "searxng"))
        )

    with Brave([link + "?utm_source=a#top", "javascript:void(0)"]) as one, Searxng([link]) as other:
        results = run(both, brave_url=one.url, searxng_url=other.url)
    assert [keys(result) for result in results] == [[f"url:{link}"]] * 2
    assert [request.path for request in site.requests] == ["/robots.txt", "/00"]


def test_a_link_to_pubmed_becomes_its_record():
    records = [Record("12", "Zorva and hiccups"), Record("13", "Zorva", types=("Retracted Publication",))]
    links = ["https://pubmed.ncbi.nlm.nih.gov/12/", "https://www.ncbi.nlm.nih.gov/pubmed/13?dopt=Abstract"]
    with PubMed(records) as pubmed:
        result, _ = ask("searxng", links, pubmed_url=pubmed.url)
    assert (keys(result), result.dropped) == (["pmid:12"], {"retracted": 1})


@pytest.mark.parametrize(("alive", "status"), [(2, "ok"), (1, "partial"), (0, "failed")])
def test_losing_most_pages_shows(site, alive, status):
    result, _ = ask("brave", [*site.links[:alive], site.url + "/gone", site.url + "/lost"])
    assert (result.status, result.dropped) == (status, {"fetch failed": 2})
    assert "/gone" not in (result.reason or "")


def fake_ddgs(monkeypatch, pages):
    calls = []

    def text(self, query, page, **options):
        calls.append(options)
        if isinstance(hits := pages[page - 1], Exception):
            raise hits
        return [{"href": link, "title": "Engine title"} for link in hits]

    monkeypatch.setattr(DDGS, "text", text)
    return calls


def test_ddgs_reads_until_it_has_no_more(monkeypatch, site):
    calls = fake_ddgs(monkeypatch, [site.links[:2], site.links[2:3], DDGSException("No results found.")])
    result = found("ddgs", ddgs=True)
    assert (result.status, len(result.documents)) == ("ok", 3)
    assert "duckduckgo" in calls[0]["backend"]
    assert (result.read, result.available, result.cut) == (3, 3, False)


def test_ddgs_is_asked_only_for_engines_that_it_has_not_disabled(monkeypatch, site):
    calls = fake_ddgs(monkeypatch, [site.links[:2]])
    monkeypatch.setitem(ENGINES, "text", {"yahoo": None, "wikipedia": None})
    result = found("ddgs", pages=1, ddgs=True)
    assert (calls[0]["backend"], result.read, result.available, result.cut) == ("yahoo", 1, None, True)
    monkeypatch.setitem(ENGINES, "text", {"wikipedia": None})
    assert "disabled every engine" in found("ddgs", ddgs=True).reason


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (DDGSException("No results found."), "blocked"),
        (TimeoutException("timed out"), "too long"),
        (DDGSException("ConnectError"), "could not be reached"),
        (DDGSException("RequestError: invalid peer certificate: UnknownIssuer"), "SSL_CERT_FILE"),
    ],
)
def test_a_blocked_ddgs_is_a_failure(monkeypatch, error, reason):
    fake_ddgs(monkeypatch, [error])
    result = found("ddgs", ddgs=True)
    assert result.status == "failed" and reason in result.reason


@pytest.mark.parametrize("settings", [{}, {"ddgs": True, "offline": True}])
def test_ddgs_is_not_asked_without_consent_or_offline(monkeypatch, settings):
    calls = fake_ddgs(monkeypatch, [[]])
    assert (found("ddgs", **settings).status, calls) == ("failed", [])


@pytest.mark.parametrize(
    ("engine", "name", "status", "problem"),
    [
        ("brave", "brave/web_search", 200, None),
        ("searxng", "searxng/search_two_engines_blocked", 200, None),
        ("brave", "brave/error_422_validation", 422, "422"),
        ("serpapi", "google-results/serpapi_error_401", 401, "refused the key"),
    ],
)
def test_recorded_replies(data, engine, name, status, problem):
    server = FAKES[engine]()
    server.routes = dict.fromkeys(server.routes, replay(data / f"services/{name}.json", status))
    urls, problems = links_from(engine, server)
    assert problem in problems[0] if problem else len(urls) >= 2 and not problems
