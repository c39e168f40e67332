from dataclasses import replace

import pytest

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.paper import Citation, Indexing
from labelgap.sources.search import europepmc, pubmed
from labelgap.sources.search.searching import DrugQuery, search
from tests.servers import Answer, EuropePmc, PubMed, Record, replay
from tests.sources.online import ZORVA, found, keys, run

RECORDS = [Record(str(number), f"Zorvatin study {number}", "Hiccups.") for number in range(1, 251)]
DUO = DrugQuery("Duo", ("alphapine", "zorvatin"))


@pytest.fixture(autouse=True)
def no_spacing(monkeypatch):
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    monkeypatch.setattr(europepmc, "INTERVAL", 0)


@pytest.fixture
def ncbi(monkeypatch):
    with PubMed(RECORDS) as server:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", server.url)
        yield server


@pytest.fixture
def ebi(monkeypatch):
    with EuropePmc(RECORDS) as server:
        monkeypatch.setenv("LABELGAP_EUROPEPMC_URL", server.url)
        yield server


def ignoring(*phrases, ids=("1",), place=("errorlist", "phrasesnotfound")):
    return {"esearchresult": {"count": str(len(ids)), "idlist": ids, place[0]: {place[1]: phrases}}}


def plain(query):
    return query.replace("[Title/Abstract]", "")


@pytest.mark.parametrize(("source", "fake"), [("pubmed", PubMed), ("europepmc", EuropePmc)])
class TestBothIndexes:
    def ask(self, source, server, **options):
        with server:
            return found(source, **{f"{source}_url": server.url}, **options)

    def test_a_search_that_is_cut_says_how_many_there_were(self, source, fake):
        result = self.ask(source, fake(RECORDS), pages=5)
        assert keys(result) == [f"pmid:{number}" for number in range(1, 6)]
        assert (result.status, result.read, result.available, result.cut) == ("ok", 5, 250, True)

    def test_reading_to_the_end(self, source, fake):
        result = self.ask(source, fake(RECORDS), pages=1000)
        assert (result.status, len(set(keys(result)))) == ("ok", 250)

    def test_none_is_not_a_failure(self, source, fake):
        result = self.ask(source, fake([]))
        assert (result.status, result.reason, result.documents) == ("ok", None, ())

    def test_retracted_papers_are_dropped(self, source, fake):
        result = self.ask(source, fake([RECORDS[0], replace(RECORDS[1], types=("Retracted Publication",))]))
        assert (keys(result), result.dropped) == (["pmid:1"], {"retracted": 1})

    def test_offline_is_a_failure(self, source, fake):
        server = fake(RECORDS)
        assert (self.ask(source, server, offline=True).status, server.requests) == ("failed", [])

    def test_a_service_that_hangs_is_asked_only_the_first_query(self, source, fake):
        server = fake()
        server.routes = dict.fromkeys(server.routes, server.hang)
        result = self.ask(source, server, timeout_seconds=0.2)
        assert (result.status, len(result.queries)) == ("failed", 1)


def test_one_paper_is_one_document_in_both_indexes():
    record = Record(
        "5",
        "Zorvatin & hiccups",
        "Write to a@example.org. Dose<max.",
        "10.1/A",
        types=("Review",),
        mesh=(
            "Humans",
            "Zorvatin/poisoning",
            "Hiccup/chemically induced",
            "Hiccup/therapy",
            "Drug Eruptions",
        ),
        authors=("Placeholder, A",),
        journal="Invented Letters",
    )
    with PubMed([record]) as ncbi, EuropePmc([record]) as ebi:
        [document] = found("pubmed", pubmed_url=ncbi.url).documents
        assert found("europepmc", europepmc_url=ebi.url).documents == (document,)
    assert document.text == "Zorvatin & hiccups\nWrite to [email]. Dose<max."
    assert document.paper.citation == Citation(("Placeholder, A",), "Invented Letters")
    assert document.paper.indexing == Indexing(True, False, ("Zorvatin",), ("Hiccup", "Drug Eruptions"))


def test_progress_counts_up_to_the_hits_that_are_taken(ncbi):
    counts = []
    run(lambda network: search(network, "pubmed", ZORVA, 2_000, lambda *count: counts.append(count)))
    assert list(dict.fromkeys(counts)) == [(0, 250), (100, 250), (200, 250), (250, 250)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (ZORVA, '(("zorva" OR "zorvatin") AND ("adverse effects"[sh]'),
        (DrugQuery("ZORVATIN", ("zorvatin",)), '("zorvatin" AND ("adverse effects"[sh]'),
        (DUO, '(("duo" OR ("alphapine" AND "zorvatin")) AND ("adverse effects"[sh]'),
        (DrugQuery('x"[au] OR (y*', ()), '("x au or y" AND ('),
        (
            replace(ZORVA, brands=("Zed",), terms=("a b", "c")),
            '("zorva" OR "zorvatin" OR "zed") AND ("a b" OR "c")',
        ),
    ],
)
def test_queries(ncbi, query, expected):
    [asked] = found("pubmed", query, pages=250).queries
    assert expected in plain(asked)
    assert [request.params["term"] for request in ncbi.asked("/esearch.fcgi")] == [asked]


def test_bad_requests_are_the_callers_fault():
    with pytest.raises(LimitExceeded, match="9,999"):
        found("pubmed", pages=10_000)
    with pytest.raises(BadInput, match="Choose from pubmed"):
        found("bing")
    with pytest.raises(BadInput, match="no words"):
        found("pubmed", DrugQuery('"*"', ()))


def test_pubmed_is_told_who_asks_and_long_requests_are_posted(ncbi):
    found("pubmed", replace(ZORVA, terms=tuple(f"term {n}" for n in range(50))), pubmed_key="k")
    request = ncbi.requests[0]
    assert request.method == "POST"
    assert request.params.items() >= {"tool": "labelgap", "api_key": "k", "sort": "relevance"}.items()


@pytest.mark.parametrize(
    "place", [("errorlist", "phrasesnotfound"), ("warninglist", "quotedphrasesnotfound")]
)
def test_hits_are_discarded_when_pubmed_drops_the_drug(ncbi, place):
    ncbi.route("/esearch.fcgi", ignoring("zorva", '"zorvatin"[Title/Abstract]', place=place))
    result = found("pubmed")
    assert (result.status, result.documents) == ("ok", ())


def test_a_dropped_brand_leaves_the_ingredients_hits(ncbi):
    ncbi.route("/esearch.fcgi", ignoring("zorva"))
    assert keys(found("pubmed")) == ["pmid:1"]


def test_half_a_combination_is_not_the_combination(ncbi):
    ncbi.script("/esearch.fcgi", ignoring("alphapine", ids=["99"]))
    result = found("pubmed", DUO, pages=1)
    assert keys(result) == ["pmid:1"]
    assert plain(result.queries[1]).startswith('("duo" AND (')


def test_hits_are_discarded_when_pubmed_drops_every_term(ncbi):
    ncbi.route("/esearch.fcgi", ignoring("wobbliness"))
    assert found("pubmed", replace(ZORVA, terms=("wobbliness",))).documents == ()


def test_a_dropped_word_that_is_not_ours_is_shown(ncbi):
    ncbi.route("/esearch.fcgi", ignoring("mystery"))
    result = found("pubmed")
    assert result.status == "partial" and "mystery" in result.reason


@pytest.mark.parametrize(
    ("path", "answer", "reason"),
    [
        ("esearch", b'{"esearchresult": {"ERROR": "Backend down:\nstart too big"}}', "down: start too big"),
        ("esearch", {"esearchresult": {"count": "5", "idlist": []}}, "without its list"),
        ("esearch", {"esearchresult": {}}, "without its list"),
        ("esearch", [], "unexpected shape"),
        ("esearch", "<html>Maintenance</html>", "web page"),
        ("esearch", {"error": "API rate limit exceeded", "api-key": "caller"}, "further requests"),
        ("esearch", Answer({"error": "API rate limit exceeded", "api-key": "caller"}, 429), "429"),
        ("esearch", Answer({"error": "API key invalid", "api-key": "caller"}, 400), "LABELGAP_PUBMED_KEY"),
        ("efetch", b"<eFetchResult><ERROR>No</ERROR></eFetchResult>", "other than its records"),
        ("efetch", b"<PubmedArticleSet><Pubmed", "broke off"),
        ("efetch", b"<PubmedArticleSet/>", "none of the records"),
        ("efetch", "<!DOCTYPE html><p>Oops", "web page"),
    ],
)
def test_pubmed_failures_never_look_like_none(ncbi, path, answer, reason):
    ncbi.route(f"/{path}.fcgi", answer)
    result = found("pubmed")
    assert result.status == "failed" and reason in result.reason and "caller" not in result.reason


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("esearch", {"esearchresult": {"ERROR": "Search Backend failed: Database is not supported"}}),
        ("efetch", b"<eFetchResult><ERROR>Error: External viewer error: Timeout</ERROR></eFetchResult>"),
        ("efetch", b"<PubmedArticleSet><PubmedArticle>"),
    ],
)
def test_pubmeds_passing_errors_are_retried(ncbi, path, body, status):
    ncbi.script(f"/{path}.fcgi", *[Answer(body, status)] * 3)
    result = found("pubmed")
    assert (result.status, len(result.documents)) == ("ok", 10)


def test_a_record_that_breaks_its_batch_loses_only_a_few_others(ncbi):
    fetch = ncbi.routes["/efetch.fcgi"]
    ncbi.route("/efetch.fcgi", lambda r: Answer(status=400) if "7" in r.params["id"].split(",") else fetch(r))
    result = found("pubmed", pages=250)
    assert (result.status, result.read, result.dropped) == ("partial", 225, {"fetch failed": 25})


def test_a_batch_that_hangs_is_fetched_later_and_a_dead_service_is_given_up(ncbi):
    ncbi.script("/efetch.fcgi", ncbi.hang, ncbi.hang)
    assert found("pubmed", pages=250, timeout_seconds=0.5).read == 250
    ncbi.requests.clear()
    ncbi.route("/efetch.fcgi", Answer(status=400))
    assert (found("pubmed", pages=250).dropped, len(ncbi.asked("/efetch.fcgi"))) == ({"fetch failed": 250}, 3)


def test_records_are_matched_to_the_ids_asked_for(ncbi):
    ncbi.route("/efetch.fcgi", f"<PubmedArticleSet>{RECORDS[99].xml()}{RECORDS[1].xml()}</PubmedArticleSet>")
    result = found("pubmed", pages=2)
    assert (keys(result), result.dropped) == (["pmid:2"], {"no record": 1})


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"errCode": 404, "errMsg": "No such field"}, "No such field"),
        ({"version": "6.9"}, "refused the search"),
        ({"hitCount": 3}, "without its list"),
        ("<html>", "other than JSON"),
        (Answer(status=503), "503"),
    ],
)
def test_europepmc_failures_never_look_like_none(ebi, answer, reason):
    ebi.route("/search", answer)
    result = found("europepmc")
    assert result.status == "failed" and reason in result.reason


@pytest.mark.parametrize("cursor", [lambda n: None, lambda n: "*", str])
def test_europepmc_paging_ends_although_the_count_promises_more(ebi, cursor):
    page = {"hitCount": 21_000, "resultList": {"result": [RECORDS[0].json()]}}
    ebi.route("/search", lambda _: {**page, "nextCursorMark": cursor(len(ebi.requests))})
    result = found("europepmc")
    assert (result.status, keys(result)) == ("ok", ["pmid:1"])


def test_europepmc_keeps_the_pages_before_a_failure(ebi):
    ebi.script("/search", None, None, {"version": "6.9"})
    result = found("europepmc", replace(ZORVA, terms=("hiccups",)), pages=200)
    assert (result.status, len(result.documents), result.read) == ("partial", 100, 100)


def test_europepmc_markup_preprints_and_retractions(ebi):
    abstract = "<h4>Aim</h4>B<sub>12</sub> (<i>p</i><0.05).<h4>Results</h4>Dose<a limit, age>60."
    preprint = {"id": "PPR1", "source": "PPR", "doi": "10.1/P", "title": "&lt;i&gt;In vivo&lt;/i&gt;"}
    withdrawn = {
        **RECORDS[0].json(),
        "commentCorrectionList": {"commentCorrection": [{"type": "Retraction in"}]},
    }
    published = {
        "id": "PPR2",
        "source": "PPR",
        "title": "Early",
        "commentCorrectionList": {"commentCorrection": [{"type": "Preprint of"}]},
    }
    records = [{**preprint, "abstractText": abstract}, withdrawn, published]
    ebi.route("/search", {"hitCount": 3, "resultList": {"result": records}})
    [document] = found("europepmc").documents
    assert document.key == "doi:10.1/p"
    assert document.text == "In vivo\nAim: B12 (p<0.05).\nResults: Dose<a limit, age>60."


def test_recorded_pubmed_replies(ncbi, data):
    folder = data / "services/pubmed"
    ncbi.script("/esearch.fcgi", replay(folder / "rate_limit.json", 429))
    ncbi.route("/esearch.fcgi", replay(folder / "esearch_3_hits.json"))
    ncbi.route("/efetch.fcgi", replay(folder / "efetch_error_400.xml", 400))
    assert found("pubmed").dropped == {"fetch failed": 3}
    ncbi.route("/esearch.fcgi", replay(folder / "esearch_first_100_of_40362.json"))
    result = found("pubmed", DrugQuery("p.E1317Q", ()))
    assert (result.status, result.documents, result.dropped) == ("ok", (), {})


@pytest.mark.parametrize(("name", "count"), [("search_core_page1", 25), ("search_empty", 0)])
def test_recorded_europepmc_replies(ebi, data, name, count):
    ebi.route("/search", replay(data / f"services/europepmc/{name}.json"))
    result = found("europepmc", pages=100)
    assert (result.status, len(result.documents)) == ("ok", count)
    assert not any("</" in document.text for document in result.documents)
    assert any(d.paper.indexing and d.paper.citation.authors for d in result.documents) == bool(count)
