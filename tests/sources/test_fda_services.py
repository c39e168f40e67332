import zipfile
from io import BytesIO

import pytest

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.sources.reference import medlineplus
from labelgap.sources.reference.fda_downloads import download_drug_files
from labelgap.sources.reference.openfda import openfda, phrase
from tests.servers import Answer, Server, redirect, replay
from tests.sources.online import run

ZORVA = Drug("Zorva", ("zorvatin",), brands=("Zorva",))
DUO = Drug("Duo", ("alphapine", "zorvatin"))
EVENTS = "/drug/event.json"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("labelgap.sources.reference.openfda._INTERVAL", 0)
    monkeypatch.setattr(medlineplus, "INTERVAL", 0)
    with Server() as server:
        for name, path in {"OPENFDA": "", "MEDLINEPLUS": "/connect", "DRUGSATFDA": "/a", "NDC": "/b"}.items():
            monkeypatch.setenv(f"LABELGAP_{name}_URL", server.url + path)
        yield server


def error(status, code, message="", **more):
    return Answer({"error": {"code": code, "message": message, **more}}, status)


def events(params=None, **settings):
    return run(lambda network: openfda(network, "event", params or {}), **settings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zorva Plus", '"Zorva Plus"'),
        ("Zorvé®; ^?", '"Zorve"'),
        ('a" OR b:*\\', '"a OR b"'),
        ("Jo’s", '"Jo\'s"'),
    ],
)
def test_phrases_stay_phrases(text, expected):
    assert phrase(text) == expected


def test_spaces_are_encoded_once_and_the_key_is_sent(server):
    server.route(EVENTS, {"results": [1]})
    assert events({"search": 'a:"b c" OR d:"e"'}, openfda_key="k") == {"results": [1]}
    assert server.requests[0].params == {"search": 'a:"b c" OR d:"e"', "api_key": "k"}


@pytest.mark.parametrize("message", ["No matches found!", "Nothing to count"])
def test_none_comes_as_404(server, message):
    server.route(EVENTS, error(404, "NOT_FOUND", message))
    assert events() is None


@pytest.mark.parametrize(
    ("answer", "reason", "tries"),
    [
        (Answer("Cannot GET", 404), "LABELGAP_OPENFDA_URL", 1),
        (error(400, "BAD_REQUEST", "Bad limit"), "Bad limit", 1),
        (error(403, "API_KEY_INVALID"), "LABELGAP_OPENFDA_KEY", 1),
        (error(403, "API_KEY_MISSING"), "LABELGAP_OPENFDA_KEY", 1),
        (error(429, "OVER_RATE_LIMIT"), "429", 4),
        (error(500, "SERVER_ERROR", details="[parse_exception] at 3"), "refused the query", 1),
        (error(500, "SERVER_ERROR"), "server error", 4),
        ("<html>", "other than JSON", 1),
        ({"meta": {}}, "without results", 1),
    ],
)
def test_openfda_failures(server, answer, reason, tries):
    server.route(EVENTS, answer)
    with pytest.raises(ServiceError, match=reason):
        events()
    assert len(server.requests) == tries


def zipped(name):
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "some rows")
    return content.getvalue()


def test_both_drug_files_arrive(server, tmp_path):
    server.routes = {
        "/a": redirect("/file"),
        "/file": zipped("Products.txt"),
        "/b": zipped("ndc/product.txt"),
    }
    downloads = run(lambda network: download_drug_files(network, tmp_path / "new"))
    assert [path.read_bytes() for path in downloads.paths] == [server.routes["/file"], server.routes["/b"]]
    assert downloads.failures == {}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("<html>Sorry</html>", "sound zip"),
        (zipped("Products.txt")[:-30], "sound zip"),
        (zipped("Products.txt").replace(b"some", b"SOME"), "damaged"),
        (zipped("other.txt"), "without products.txt"),
        (None, "too long"),
    ],
    ids=["page", "cut", "damaged", "wrong", "hangs"],
)
def test_a_bad_download_leaves_the_old_copy(server, tmp_path, answer, reason):
    server.routes = {"/a": answer or server.hang, "/b": zipped("product.txt")}
    (tmp_path / "drugsatfda.zip").write_text("old")
    downloads = run(lambda network: download_drug_files(network, tmp_path), timeout_seconds=1)
    assert downloads.paths == (tmp_path / "ndctext.zip",) and reason in downloads.failures["Drugs@FDA"]
    assert (tmp_path / "drugsatfda.zip").read_text() == "old"


def drug_pages(drug):
    return run(lambda network: medlineplus.drug_pages(network, drug))


def test_medlineplus_gives_drug_pages_only(server):
    links = ["https://m.test/druginfo/meds/z.html?utm_source=c", "https://m.test/hiccups.html"]
    server.route("/connect", {"feed": {"entry": [{"link": [{"href": link}]} for link in links]}})
    assert drug_pages(DUO) == ["https://m.test/druginfo/meds/z.html"]
    assert [request.params["mainSearchCriteria.v.dn"] for request in server.requests] == list(DUO.ingredients)


def test_medlineplus_keeps_none_apart_from_failed(server):
    server.script("/connect", {"feed": {"entry": []}}, {"error": "down"})
    assert drug_pages(ZORVA) == []
    with pytest.raises(ServiceError):
        drug_pages(ZORVA)


def test_medlineplus_side_effects(server):
    def text(page):
        url = server.route("/z.html", page)
        return run(lambda network: medlineplus.side_effects_text(network, url), trusted_hosts="127.0.0.1")

    assert (
        text('<p>For gout.</p><div id="side-effects"><ul><li>hiccups<li>rash</ul></div>') == "hiccups\nrash"
    )
    with pytest.raises(ServiceError, match="no section"):
        text("<p>For gout.</p>")


@pytest.mark.parametrize(
    ("name", "reason"),
    [("400_bad_sort", "query"), ("403_bad_key", "key"), ("429", "429"), ("500_unbalanced_quote", "query")],
)
def test_recorded_openfda_errors(server, data, name, reason):
    server.route(EVENTS, replay(data / f"services/openfda/error_{name}.json", int(name[:3])))
    with pytest.raises(ServiceError, match=reason):
        events()


def test_recorded_replies(server, data, tmp_path):
    server.route(EVENTS, replay(data / "services/openfda/error_404_no_match.json", 404))
    assert events() is None
    server.route("/connect", replay(data / "services/medlineplus/connect_metformin.json"))
    assert len(drug_pages(ZORVA)) == 1
