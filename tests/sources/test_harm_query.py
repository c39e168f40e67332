"""The default search of the literature, against a PubMed that evaluates it."""

import datetime
from dataclasses import replace

import httpx
import pytest

from labelgap.drugs.catalog import Catalog
from labelgap.sources.search import europepmc, pubmed
from labelgap.sources.search.query import DrugQuery, search_queries
from tests.pubmed_index import IndexedPubMed
from tests.servers import EuropePmc, Record
from tests.sources.online import found, keys

DEPAKOTE = DrugQuery("Depakote", ("valproic acid",), ("Depakote", "Depakene"))
CASE = ("Case Reports",)
WANTED = [
    Record("1", "Valproate in epilepsy", mesh=("Humans", "Anticonvulsants/adverse effects")),
    Record("2", "A mood stabiliser and the liver", mesh=("Humans", "Valproic Acid/adverse effects")),
    Record("3", "Too many tablets", mesh=("Humans", "Valproic Acid/poisoning")),
    Record("4", "Divalproex and the nails", mesh=("Humans", "Nail Diseases/chemically induced")),
    Record("5", "Curly hair on Depakene", types=CASE, mesh=("Humans",)),
    Record("6", "Sodium valproate-induced hiccups"),
    Record("7", "Valproic acid for migraine", "Side effects were mild.", mesh=("Humans", "Animals")),
]
UNWANTED = [
    Record("11", "Valproic acid toxicity in rats", mesh=("Animals", "Valproic Acid/adverse effects")),
    Record("12", "Valproic acid prevents migraine", mesh=("Humans", "Valproic Acid/therapeutic use")),
    Record("13", "Measuring valproate in plasma"),
    Record("14", "Lithium-induced tremor", mesh=("Humans", "Tremor/chemically induced")),
]


@pytest.fixture(autouse=True)
def no_spacing(monkeypatch):
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    monkeypatch.setattr(europepmc, "INTERVAL", 0)


def search(records, query=DEPAKOTE, pages=100):
    with IndexedPubMed(records) as server:
        return found("pubmed", query, pages, pubmed_url=server.url)


def ids(result):
    return [int(key.removeprefix("pmid:")) for key in keys(result)]


def test_harm_is_asked_for_by_every_name_and_without_animals():
    result = search(WANTED + UNWANTED)
    assert sorted(ids(result)) == [1, 2, 3, 4, 5, 6, 7]
    assert (result.status, result.read, result.available, result.cut) == ("ok", 7, 7, False)


def test_a_heading_with_a_salt_is_found():
    mesh = ("Humans", "Quetiapine Fumarate/adverse effects", "Priapism/chemically induced")
    records = [
        Record("1", "Priapism and an antipsychotic", mesh=mesh),
        Record("2", "Measuring quetiapine"),
        *UNWANTED,
    ]
    assert ids(search(records, DrugQuery("Seroquel", ("quetiapine",)))) == [1]


def test_a_name_that_pubmed_drops_does_not_bring_every_harm_of_every_drug():
    records = [Record("1", "Zorva-induced hiccups"), *UNWANTED]
    assert ids(search(records, DrugQuery("Zorva", ("zorvatin",)))) == [1]
    assert search(UNWANTED, DrugQuery("Zorva", ("zorvatin",))).available == 0


def test_a_combination_needs_each_ingredient_under_any_name():
    records = [Record("1", "Paracetamol with codeine: adverse events"), Record("2", "Codeine-induced rash")]
    assert ids(search(records, DrugQuery("Duo", ("acetaminophen", "codeine")))) == [1]


@pytest.mark.parametrize("pages", [1, 2, 3, 4, 5])
def test_when_there_are_too_many_case_reports_come_first_and_then_the_newest(pages):
    blamed = ("Humans", "Valproic Acid/adverse effects")
    records = [
        Record("1", "Valproate and hiccups", year=1980, types=CASE, mesh=blamed),
        Record("2", "Valproate for hiccups", year=1990, types=CASE, mesh=("Humans",)),
        Record("3", "Valproate and weight", year=2000, mesh=blamed),
        Record("4", "Adverse events of valproate", year=2020),
        Record("5", "Adverse events of valproate, again", year=2010),
    ]
    result = search(records, pages=pages)
    assert (ids(result) if pages < 5 else sorted(ids(result))) == [1, 2, 3, 4, 5][:pages]
    assert (result.read, result.available, result.cut) == (pages, 5, pages < 5)


def test_europepmc_also_takes_case_reports_first_and_its_query_fits_in_an_address():
    records = [Record(str(number), "Valproate-induced rash") for number in range(1, 9)]
    with EuropePmc(lambda query: records[6:] if "case-report" in query else records) as server:
        result = found("europepmc", DEPAKOTE, 3, europepmc_url=server.url)
    assert (ids(result), result.read, result.available, result.cut) == ([7, 8, 1], 3, 8, True)
    assert all('TITLE:"divalproex"' in query and len(query) < 1_500 for query in result.queries)


@pytest.mark.parametrize("name", ["Adderall", "Pediarix", "MoviPrep"])
def test_europepmc_is_asked_in_parts_for_a_drug_with_too_many_names_for_one_address(name):
    drug = Catalog({}).resolve(name)
    query = DrugQuery(drug.name, drug.ingredients, drug.brands)
    with EuropePmc([Record(str(number), "A rash") for number in (1, 2)]) as server:
        result = found("europepmc", query, 100, europepmc_url=server.url)
    assert (result.status, sorted(ids(result))) == ("ok", [1, 2])
    for phrases in search_queries(query)[-1].drug_names:
        assert any(all(f'TITLE:"{phrase}"' in asked for phrase in phrases) for asked in result.queries)


@pytest.mark.parametrize(
    ("term", "more", "expected"),
    [
        ("lithium[ti] OR rats[tiab] AND animals[mh]", {}, ["11"]),
        ("lithium[ti] OR (rats[tiab] AND animals[mh])", {}, ["14", "11"]),
        ('"valproic acid/adverse effects"[mh]', {}, ["11", "3", "2"]),
        ('"valproic acid/adverse effects"[mh]', {"retstart": 1, "retmax": 1}, ["3"]),
        ("valpro*[ti] NOT medline[sb]", {}, ["20", "13", "6"]),
        ('"case reports"[pt] AND unheardof[tiab]', {}, ["5"]),
        ("valproate AND 1990:1999[dp]", {}, ["20"]),
        ("valproate", {"datetype": "edat", "mindate": "2025/03", "maxdate": "2025/03/02"}, ["20"]),
        ("valproate[nonsense]", {}, None),
        ("(valproate", {}, None),
    ],
)
def test_the_loopback_pubmed_evaluates_queries(term, more, expected):
    late = replace(WANTED[5], pmid="20", year=1995, entered=datetime.date(2025, 3, 2))
    with IndexedPubMed([*WANTED, *UNWANTED, late]) as server:
        reply = httpx.get(f"{server.url}/esearch.fcgi", params={"term": term, **more}).json()
    assert reply["esearchresult"].get("idlist") == expected
