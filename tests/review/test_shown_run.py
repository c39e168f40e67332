"""Which search a drug's page and exports show, and what they say when it is not a whole one."""

import csv
import io

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.label_servers import DailyMed, OpenFda
from tests.product import LABEL, REVIEWS, by_effect, find, import_rows, labelgap, serving, stock
from tests.servers import EuropePmc, PubMed, Record

DRUG = "/drugs/Lipitor"
PAPERS = [
    Record("21", "Atorvastatin-induced tinnitus", "A woman developed tinnitus after atorvastatin."),
    Record("22", "A ringing statin", "We report tinnitus caused by atorvastatin in a man of sixty."),
]


def decide(client, effect_id, choice="confirmed", **more):
    asked = {"subject": "finding", "effect_id": effect_id, "choice": choice, **more}
    return client.post(f"/api{DRUG}/decisions", json=asked).raise_for_status().json()


def exported(client, query=""):
    text = client.get(f"{DRUG}/export.csv{query}").content.decode("utf-8-sig")
    return {row["Effect"]: row for row in csv.DictReader(io.StringIO(text))}


def search_again(client, run):
    """The page that the button leads to."""
    progress = client.post(f"/runs/{run}/again").headers["location"]
    while (state := client.get(f"/api{progress}/progress").json())["run"]["status"] == "running":
        pass
    return client.get(state["result_url"]).text


@pytest.fixture
def searched_online(monkeypatch):
    """A good search, after which every service is down."""
    with (
        PubMed(PAPERS) as pubmed,
        EuropePmc([]) as europepmc,
        OpenFda([LABEL.record()]) as openfda,
        DailyMed([LABEL]) as dailymed,
    ):
        services = {"PUBMED": pubmed, "EUROPEPMC": europepmc, "OPENFDA": openfda, "DAILYMED": dailymed}
        for name, server in services.items():
            monkeypatch.setenv(f"LABELGAP_{name}_URL", server.url)
        return find()


@pytest.mark.parametrize(
    "option", ["reporter=literature", "before=2001-01-01", "min_reports=9", "source=pubmed", "route=topical"]
)
def test_a_narrowed_call_leaves_the_page_and_the_exports_alone(option, tmp_path):
    stock(tmp_path)
    whole = find("--offline")["run"]
    with serving() as client:
        decide(client, "hair-loss")
        narrowed = client.get(f"/api{DRUG}/unrecognized?offline=true&{option}").json()
        assert client.get(f"/api{DRUG}").json()["overview"]["run"] == whole
        assert exported(client)["hair loss"]["Reports"] == "3"
        assert narrowed["narrowed"]
        own = client.get(f"{DRUG}?run={narrowed['run']}").text
        assert "This search is narrowed" in own
        assert "Nothing beyond the label" not in own
        links = [a.attributes["href"] for a in LexborHTMLParser(own).css(".tabs a, .menu a")]
        assert {httpx.URL(link).params.get("run") for link in links} == {narrowed["run"]}
        assert exported(client, f"?run={narrowed['run']}")["hair loss"]["Narrowed to"]


def test_the_terminal_says_that_a_search_is_narrowed_and_how_to_export_it(tmp_path):
    stock(tmp_path)
    find("--offline")
    done = labelgap("find", "Lipitor", "--offline", "--reporter", "literature")
    assert "narrowed: only literature reports" in done.out
    assert "Nothing beyond the label" not in done.out
    export = labelgap("export", "Lipitor", "-o", tmp_path / "out.csv", *done.err.split()[-2:])
    assert "Findings: 0" in export.err
    assert "narrowed" in export.err


def test_ticking_every_source_is_no_narrowing(searched_online):
    assert find("--source", "imported", "--source", "pubmed", "--source", "europepmc")["narrowed"] == []


def test_a_search_during_an_outage_uses_the_stored_papers_and_says_that_it_is_incomplete(searched_online):
    assert searched_online["incomplete"] == []
    with serving() as client:
        again = search_again(client, searched_online["run"])
        assert "Tinnitus" in again
        assert "This search is incomplete" in again
        assert "Check the connection and search again" in again
        assert client.get(f"/api{DRUG}").json()["overview"]["run"] == searched_online["run"]
        assert "A later search is incomplete" in client.get(DRUG).text
    report = find("--refresh")
    assert by_effect(report)["tinnitus"]["reports"] == 2
    missed = [line.split(":")[0] for line in report["incomplete"]]
    assert missed == ["pubmed", "europepmc", "No FAERS counts"]


@pytest.mark.parametrize(
    ("options", "heading"), [([], "This search is incomplete"), (["--offline"], "There is no label")]
)
def test_nothing_beyond_the_label_needs_a_label_and_a_whole_search(options, heading, tmp_path):
    import_rows(tmp_path, REVIEWS[-2:])
    assert heading in labelgap("find", "Lipitor", *options).out
    with serving() as client:
        for page in (client.get(DRUG).text, client.get(f"{DRUG}/dossier").text):
            assert heading in page
            assert "Nothing beyond the label" not in page


def test_a_decided_finding_stays_within_reach_when_a_run_has_no_report_of_it(stage, client):
    first = stage.now.report.run
    decide(client, "hair-loss", note="Three clear reports.")
    stage.run({"d": "It caused [acne|acne] on my back."})
    confirmed = client.get(f"/api{DRUG}?decision=confirmed").json()["findings"]
    assert [finding["effect"] for finding in confirmed] == ["hair loss"]
    assert exported(client)["hair loss"]["Note"] == "Three clear reports."
    assert f"hair-loss?run={first}" in client.get(f"{DRUG}/findings/hair-loss").text
    assert len(client.get(f"/api{DRUG}/findings/hair-loss?run={first}").json()["passages"]) == 3


def test_a_suggestion_repeats_the_search_with_its_options(tmp_path):
    stock(tmp_path)
    with serving() as client:
        refused = LexborHTMLParser(
            client.post("/runs", data={"drug": "Lipiter", "offline": "true"}, follow_redirects=True).text
        )
        form = refused.css_first("form.actions")
        sent = {field.attributes["name"]: field.attributes["value"] for field in form.css("input")}
        progress = client.post("/runs", data=sent | {"drug": "Lipitor"}).headers["location"]
        assert client.get(f"/api{progress}/progress").json()["asked"]["offline"]
        missing = client.get("/drugs/Lipiter", headers={"Accept": "text/html"}).text
        assert LexborHTMLParser(missing).css_first("form.actions").attributes["action"] == "/drugs"
