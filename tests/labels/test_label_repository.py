import datetime
import json
import time
from dataclasses import replace

import pytest

from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Label, Section, SectionKind
from labelgap.core.settings import Settings
from labelgap.drugs.catalog import Catalog
from labelgap.labels.choice import MOST_LABELS, cautions
from labelgap.labels.providers import online
from labelgap.labels.repository import LabelRepository
from labelgap.store.labels import StoredLabel
from labelgap.store.store import Store
from tests.label_servers import DailyMed, OpenFda, Sample
from tests.servers import Answer, replay
from tests.sources.online import run

CATALOG = Catalog({})
LIPITOR = CATALOG.resolve("Lipitor")
CADUET = Sample("Caduet", ("amlodipine besylate", "atorvastatin calcium"), date="20260601")
NEXIUM = Sample("Nexium", ("esomeprazole",), "For other reactions, see the omeprazole package insert.")
PRILOSEC = Sample("Prilosec", ("omeprazole",))


@pytest.fixture(autouse=True)
def no_spacing(monkeypatch):
    monkeypatch.setattr("labelgap.sources.reference.openfda._INTERVAL", 0)
    monkeypatch.setattr("labelgap.labels.providers.dailymed._SECONDS_APART", 0)


@pytest.fixture
def repository(tmp_path):
    return LabelRepository(Store(Settings()).labels, CATALOG)


@pytest.fixture
def saved(tmp_path):
    def saved(*samples):
        path = tmp_path / "labels.json"
        path.write_text(json.dumps({"results": [sample.record() for sample in samples]}))
        return path

    return saved


def generic(maker, **changes):
    return replace(Sample(maker=maker, category="ANDA", date="20260301"), **changes)


def makers(consulted):
    return [label.maker for label in consulted.labels]


def refresh(repository, drug=LIPITOR, **settings):
    run(lambda network: repository.refresh(network, drug), **settings)


def test_a_bad_file_or_record_spoils_no_other(repository, tmp_path):
    folder = tmp_path / "labels"
    folder.mkdir()
    (folder / "a.json").write_text(json.dumps([7, Sample().record()]))
    (folder / "b.xml").write_text(PRILOSEC.xml()[:300])
    (folder / "c.txt").write_text("ADVERSE REACTIONS\nGout.")
    (folder / "d.xml").write_text(PRILOSEC.xml())
    first, again = repository.add_files([folder, tmp_path / "absent"]), repository.add_files([folder])
    assert (first.added, first.known, again.added, again.known) == (2, 0, 0, 2)
    for refusal, words in zip(first.refused, ("record 1", "b.xml", "--drug", "absent"), strict=True):
        assert words in refusal


def test_a_file_that_breaks_off_is_not_stored_for_a_drug(repository, saved):
    path = saved(Sample(), generic("Other"))
    path.write_text(path.read_text()[:-20])
    with pytest.raises(BadInput, match="cut short"):
        repository.add_for(LIPITOR, path)
    assert repository.consult(LIPITOR).labels == ()


def test_the_original_leads_and_copies_collapse(repository, saved):
    copies = [generic(f"Repack {number}") for number in range(30)]
    repository.add_files(
        [saved(*copies, Sample(), generic("Wordy", reactions="Gout."), generic("Drip", route="INTRAVENOUS"))]
    )
    assert makers(repository.consult(LIPITOR))[0] == "Example Labs"
    assert sorted(makers(repository.consult(LIPITOR))) == ["Drip", "Example Labs", "Wordy"]
    assert makers(repository.consult(LIPITOR, "iv"))[0] == "Drip"


def test_the_count_is_capped(repository, saved):
    repository.add_files([saved(*(generic(letter, reactions=letter * 5) for letter in "abcdefghijkl"))])
    assert len(repository.consult(LIPITOR).labels) == MOST_LABELS


def test_a_newer_version_replaces_an_older_one(repository, saved):
    repository.add_files([saved(Sample(version=10), Sample(version=9, reactions="Gout."))])
    assert [label.version for label in repository.consult(LIPITOR).labels] == ["10"]


def test_the_label_given_last_leads_and_changes_the_version(repository, saved):
    versions = []
    for sample in (generic("Mine", reactions="Gout."), Sample(), generic("Mine", reactions="Gout.")):
        repository.add_for(LIPITOR, saved(sample))
        assert makers(repository.consult(LIPITOR))[0] == sample.maker
        versions.append(repository.version(LIPITOR))
    assert versions[0] != versions[1] != versions[2] == repository.version(LIPITOR)


def test_notes_on_route_and_age(repository, saved):
    repository.add_files([saved(Sample(date="20100301"))])
    route, age = repository.consult(LIPITOR, "topical").notes
    assert "oral form, not the topical" in route and "March 2010" in age
    fetched = StoredLabel(replace(repository.consult(LIPITOR).labels[0], date=None), "openfda", 1e9)
    (note,) = cautions([fetched], (), datetime.date(2026, 1, 1))
    assert "last checked" in note and "2001-09" in note


def test_labels_are_borrowed_from_ingredients_and_from_a_drug_deferred_to(repository, saved):
    nexium = CATALOG.resolve("Nexium")
    repository.add_files([saved(NEXIUM, CADUET, Sample())])
    assert "refers to that of omeprazole" in repository.consult(nexium).notes[-1]
    before = repository.version(nexium)
    repository.add_files([saved(PRILOSEC)])
    assert [label.ingredients for label in repository.consult(nexium).borrowed] == [("omeprazole",)]
    assert repository.version(nexium) != before
    caduet = repository.consult(CATALOG.resolve("Caduet"))
    assert [label.ingredients for label in caduet.borrowed] == [("atorvastatin",)]
    assert "amlodipine alone" in caduet.notes[-1]


def test_a_drug_merely_taken_together_lends_nothing(repository, saved):
    repository.add_files(
        [saved(Sample(reactions="When combined, see the omeprazole package insert."), PRILOSEC)]
    )
    assert repository.consult(LIPITOR).borrowed == ()


def test_class_mates(repository, saved):
    repository.add_files([saved(Sample(), CADUET, Sample("Crestor", ("rosuvastatin",)))])
    before = repository.version(LIPITOR)
    repository.add_files([saved(PRILOSEC)])
    assert list(repository.class_mates(LIPITOR)) == ["rosuvastatin"]
    assert repository.version(LIPITOR) == before


def test_exactly_the_ingredients_are_fetched_and_then_stay_fresh(repository):
    combinations = [replace(CADUET, maker=f"Repack {number}").record() for number in range(30)]
    other = generic("Other", brand="Atorvastatin", reactions="Gout.")
    with OpenFda([*combinations, Sample().record(), other.record()]) as openfda:
        refresh(repository, openfda_url=openfda.url)
        asked = len(openfda.requests)
        refresh(repository, openfda_url=openfda.url)
        assert len(openfda.requests) == asked
        assert makers(repository.consult(LIPITOR)) == ["Example Labs", "Other"]
        openfda.records = [Sample(version=2).record()]
        refresh(repository, openfda_url=openfda.url, label_days=0)
    assert repository.consult(LIPITOR).labels[0].version == "2"


def test_a_label_without_its_openfda_block_is_found(repository):
    with OpenFda([Sample().record(indexed=False), CADUET.record(indexed=False)]) as openfda:
        refresh(repository, openfda_url=openfda.url)
    assert [label.set_id for label in repository.consult(LIPITOR).labels] == [Sample().set_id]


def test_names_of_two_words_are_quoted_and_joined_by_real_spaces(repository):
    drug = replace(LIPITOR, brands=("Lipitor Cosmetic", "Zorva"))
    with OpenFda([Sample().record()]) as openfda:
        refresh(repository, drug, openfda_url=openfda.url)
    searches = [request.params["search"] for request in openfda.requests]
    assert 'openfda.brand_name:"Lipitor Cosmetic" OR openfda.brand_name:"Zorva"' in searches
    assert not any("+" in search for search in searches)


def test_dailymed_stands_in_and_borrowed_labels_are_fetched(repository):
    nexium = CATALOG.resolve("Nexium")
    with DailyMed([Sample("Vimovo", ("naproxen", "esomeprazole")), NEXIUM, PRILOSEC]) as dailymed:
        refresh(repository, nexium, dailymed_url=dailymed.url)
    consulted = repository.consult(nexium)
    assert [label.set_id for label in consulted.labels + consulted.borrowed] == [
        NEXIUM.set_id,
        PRILOSEC.set_id,
    ]


def test_truly_none_is_no_error_unless_a_service_failed(repository):
    with OpenFda() as openfda, DailyMed() as dailymed:
        refresh(repository, openfda_url=openfda.url, dailymed_url=dailymed.url)
        assert repository.consult(LIPITOR).labels == ()
        with pytest.raises(ServiceError, match=r"^openFDA has no label for atorvastatin, and DailyMed .*\.$"):
            refresh(repository, openfda_url=openfda.url)


def test_another_provider_is_one_row_of_the_table(repository, monkeypatch):
    section = Section(SectionKind.ADVERSE_REACTIONS, "Reactions", "Gout was reported.")

    class Archive:
        def __init__(self, network, catalog):
            pass

        async def labels(self, drug):
            return [Label("From the archive", (section,), drug.ingredients)]

    monkeypatch.setitem(online.PROVIDERS, "Archive", Archive)
    refresh(repository)
    [(stored, consulted)] = repository.listing(LIPITOR.key)
    assert (stored.label.title, stored.origin, consulted) == ("From the archive", "archive", True)


def test_a_silent_service_and_a_broken_label_are_both_named(repository):
    with OpenFda() as openfda, DailyMed([Sample()]) as dailymed:
        openfda.route("/drug/label.json", openfda.hang)
        dailymed.route(f"/services/v2/spls/{Sample().set_id}.xml", Answer("<html>Down for repairs</html>"))
        with pytest.raises(ServiceError, match=r"openFDA took too long.*DailyMed sent a label that"):
            refresh(repository, openfda_url=openfda.url, dailymed_url=dailymed.url, timeout_seconds=0.5)


def test_a_first_answer_may_take_most_of_the_timeout(repository):
    with OpenFda([Sample().record()]) as openfda:

        def slow(request):
            time.sleep(1.1)
            return openfda.routes[request.path](request)

        openfda.script("/drug/label.json", slow, slow)
        refresh(repository, openfda_url=openfda.url, timeout_seconds=2)
    assert makers(repository.consult(LIPITOR)) == ["Example Labs"]


def test_labels_are_kept_when_a_later_page_fails_and_the_next_run_asks_again(repository):
    with OpenFda(
        [Sample().record(), generic("Other", brand="Atorvastatin", reactions="Gout.").record()]
    ) as openfda:
        openfda.script("/drug/label.json", None, None, *[Answer(status=503)] * 4)
        with pytest.raises(ServiceError, match=r"openFDA sent only some of its labels.*503"):
            refresh(repository, openfda_url=openfda.url)
        assert makers(repository.consult(LIPITOR)) == ["Example Labs"]
        refresh(repository, openfda_url=openfda.url)
    assert makers(repository.consult(LIPITOR)) == ["Example Labs", "Other"]


@pytest.mark.parametrize("service", ["openfda", "dailymed"])
def test_store_brands_and_combinations_do_not_crowd_out_a_prescription_label(repository, service):
    drug, drip = CATALOG.resolve("acetaminophen"), Sample("Drip", ("acetaminophen",), maker="Hospital Labs")
    shelf = [replace(drip, brand="Relief", maker=f"Shop {n}", date="20260601", otc=True) for n in range(26)]
    mixed = replace(drip, substances=("hydrocodone", "acetaminophen"), date="20260501")
    samples = [*shelf, *(replace(mixed, maker=f"Repack {n}") for n in range(100)), drip]
    with OpenFda(one.record() for one in samples) if service == "openfda" else DailyMed(samples) as server:
        refresh(repository, drug, **{f"{service}_url": server.url})
    assert makers(repository.consult(drug))[0] == "Hospital Labs"


def test_recorded_replies(repository, data):
    oxycontin = CATALOG.resolve("OxyContin")
    with OpenFda() as openfda, DailyMed() as dailymed:
        dailymed.route("/services/v2/spls.json", replay(data / "services/dailymed/spls_lisinopril.json"))
        with pytest.raises(ServiceError, match="DailyMed answered HTTP 404"):
            refresh(
                repository, CATALOG.resolve("lisinopril"), openfda_url=openfda.url, dailymed_url=dailymed.url
            )
        assert sum(request.path.endswith(".xml") for request in dailymed.requests) == 1
        openfda.route(
            "/drug/label.json", replay(data / "services/openfda/label_oxycontin_old_format_2015.json")
        )
        refresh(repository, oxycontin, openfda_url=openfda.url)
    assert [label.ingredients for label in repository.consult(oxycontin).labels] == [("oxycodone",)]
