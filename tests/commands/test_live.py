"""From a name to findings over real sockets, with every outside service on loopback."""

import gzip
import json
import re
from types import SimpleNamespace

import pytest

from tests.label_servers import DailyMed, OpenFda
from tests.product import LABEL, by_effect, find, import_rows, labelgap
from tests.servers import Answer, Brave, EuropePmc, PubMed, Record, Server, Site, html_page, replay

PAPERS = [
    Record(
        "11", "Atorvastatin-induced alopecia", "A woman developed alopecia after atorvastatin.", doi="10.1/a"
    ),
    Record(
        "12", "Atorvastatin and the ear", "Atorvastatin caused tinnitus.", types=("Retracted Publication",)
    ),
    Record("13", "Rosuvastatin-induced alopecia", "A man developed alopecia after rosuvastatin."),
]
PAGES = {
    "/story": html_page(
        "My year", "I started Lipitor in May, and Lipitor gave me terrible hair loss by July."
    ),
    "/private": html_page(
        "Mine too", "Lipitor caused my hair loss as well, and I am far from happy about it."
    ),
}


@pytest.fixture
def world(monkeypatch):
    with (
        Site(PAGES, robots="User-agent: *\nDisallow: /private") as site,
        PubMed(PAPERS) as pubmed,
        EuropePmc(PAPERS[:1]) as europepmc,
        Brave(lambda _: site.links) as brave,
        OpenFda([LABEL.record()], events={"ALOPECIA": 41, "MYALGIA": 900}) as openfda,
        DailyMed([LABEL]) as dailymed,
    ):
        services = {
            "pubmed": pubmed,
            "europepmc": europepmc,
            "brave": brave,
            "openfda": openfda,
            "dailymed": dailymed,
        }
        for name, server in services.items():
            monkeypatch.setenv(f"LABELGAP_{name.upper()}_URL", server.url)
        monkeypatch.setenv("LABELGAP_BRAVE_KEY", brave.key)
        monkeypatch.setenv("LABELGAP_TRUSTED_HOSTS", "127.0.0.1")
        yield SimpleNamespace(site=site, **services)


def statuses(report):
    return {source["name"]: source["status"] for source in report["sources"]}


def test_a_name_becomes_findings_from_papers_and_pages(world, tmp_path):
    report = find()
    [finding] = report["findings"]
    assert (finding["effect"], finding["status"], finding["faers"]) == (
        "hair loss",
        "unlisted",
        {"alopecia": 41},
    )
    assert finding["counts"]["by_source"] == {"pubmed": 1, "brave": 1}
    pubmed = report["sources"][0]
    assert pubmed["dropped"] == {"retracted": 1, "never names the drug": 1}
    assert "atorvastatin" in pubmed["queries"][0]
    assert report["labels"][0]["set_id"] == LABEL.set_id
    assert by_effect(find("--offline"))["hair loss"]["reports"] == 2
    stored = b"".join(file.read_bytes() for file in (tmp_path / "home").iterdir() if file.is_file())
    assert not any(
        secret.encode() in stored for secret in (world.brave.key, "Engine title", "Engine snippet")
    )


def test_a_fresh_run_is_served_without_asking_again(world):
    first, asked = find(), len(world.pubmed.asked("/esearch.fcgi"))
    assert find()["run"] == first["run"]
    assert len(world.pubmed.asked("/esearch.fcgi")) == asked
    assert find("--refresh")["run"] != first["run"]


def test_without_an_engine_the_result_says_literature_only(world, monkeypatch):
    monkeypatch.delenv("LABELGAP_BRAVE_KEY")
    assert any(note.startswith("Literature only") for note in find()["notes"])
    assert by_effect(find("--url", f"{world.site.url}/story"))["hair loss"]["counts"]["by_source"]["url"] == 1


@pytest.mark.parametrize(
    ("source", "path", "answer"),
    [
        ("pubmed", "/esearch.fcgi", Answer('{"esearchresult": {"ERROR": "Search failed:\nretstart"}}')),
        ("pubmed", "/efetch.fcgi", Answer("<html>Down for maintenance</html>")),
        ("europepmc", "/search", Answer({"version": "6.9"})),
        ("brave", "/web/search", Answer(status=429)),
    ],
)
def test_a_failed_source_is_shown_and_the_run_goes_on(world, source, path, answer):
    getattr(world, source).route(path, answer)
    report = find("--min-reports", "1")
    assert {name for name, status in statuses(report).items() if status == "failed"} == {source}
    assert "hair loss" in by_effect(report)
    assert f"{source} FAILED" in labelgap("find", "Lipitor", "--min-reports", "1").out


def test_dailymed_stands_in_for_openfda_and_without_both_nothing_is_unlisted(world, monkeypatch, tmp_path):
    world.openfda.route("/drug/label.json", Answer(status=500))
    assert find()["findings"][0]["status"] == "unlisted"
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("LABELGAP_DAILYMED_URL", "http://127.0.0.1:9")
    report = find()
    assert report["findings"][0]["status"] == "no_label"
    assert any("label could not be fetched" in note for note in report["notes"])


def test_with_nothing_reachable_the_message_says_what_to_do():
    done = labelgap("find", "Prilosec", "--json")
    assert (done.code, done.out) == (1, "")
    assert "pubmed: could not be reached" in done.err
    assert "europepmc: could not be reached" in done.err
    assert "--offline" in done.err


def test_imported_documents_carry_a_run_whose_searches_all_failed(tmp_path):
    import_rows(tmp_path, ["It gave me a rash.", "This drug caused a rash."])
    report = find()
    assert statuses(report) == {"pubmed": "failed", "europepmc": "failed", "imported": "ok"}
    assert any("starter table" in note for note in report["notes"])


def test_medlineplus_is_linked_and_compared_only_for_licence_holders(world, monkeypatch, tmp_path):
    page = '<div id="side-effects"><ul><li>hair loss</li><li>licensed wording</li></ul></div>'
    with Site({"/druginfo/meds/a1.html": page}) as site:
        site.route(
            "/connect", {"feed": {"entry": [{"link": [{"href": f"{site.url}/druginfo/meds/a1.html"}]}]}}
        )
        monkeypatch.setenv("LABELGAP_MEDLINEPLUS_URL", f"{site.url}/connect")
        report = find()
        assert (len(report["drug"]["medlineplus"]), report["findings"][0]["status"]) == (1, "unlisted")
        assert not site.asked("/druginfo/meds/a1.html")
        monkeypatch.setenv("LABELGAP_MEDLINEPLUS_COMPARE", "true")
        assert find()["findings"][0]["status"] == "related"
    assert not any(b"licensed wording" in f.read_bytes() for f in (tmp_path / "home").glob("labelgap.db*"))


def test_the_first_online_run_downloads_the_fda_files(data, world, monkeypatch):
    assert labelgap("find", "Paredrine", "--offline").code == 2
    with Server({"/drugs.zip": replay(data / "reference/fda/drugsatfda-2019-07.zip")}) as fda:
        monkeypatch.setenv("LABELGAP_DRUGSATFDA_URL", f"{fda.url}/drugs.zip")
        assert find(drug="Paredrine")["drug"]["ingredients"] == ["hydroxyamphetamine"]
        done = labelgap("update")
    assert done.code == 1
    assert "from Drugs@FDA" in done.out
    assert "NDC directory could not be reached" in done.err


def test_recorded_replies_and_real_pages(data, world):
    services = data / "services"
    with gzip.open(data / "text/drug_pages.jsonl.gz", "rt", encoding="utf-8") as file:
        pages = [page["html"] for page in map(json.loads, file) if page["html"].lower().count("tamiflu") > 3][
            :6
        ]
    for number, html in enumerate(pages):
        world.site.route(f"/real/{number}", html)
    records = services / "pubmed/efetch_batch_2.xml"
    ids = re.findall(r"<MedlineCitation[^>]*>\s*<PMID[^>]*>(\d+)", records.read_text())
    world.pubmed.route("/esearch.fcgi", {"esearchresult": {"count": str(len(ids)), "idlist": ids}})
    world.pubmed.route("/efetch.fcgi", replay(records))
    world.europepmc.route("/search", replay(services / "europepmc/search_empty.json"))
    world.openfda.route("/drug/label.json", replay(services / "openfda/error_404_no_match.json", 404))
    report = find("--min-reports", "1", drug="Tamiflu")
    assert set(statuses(report).values()) == {"ok"}
    assert report["sources"][0]["dropped"] == {"never names the drug": len(ids)}
    assert {finding["status"] for finding in report["findings"]} == {"no_label"}
    assert all("/real/" in e["url"] for finding in report["findings"] for e in finding["evidence"])
