import pytest

from labelgap.core.document import Kind, Reporter
from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.findings import ranking
from labelgap.findings.background import Comparison
from labelgap.findings.disproportion import disproportion
from labelgap.findings.neighbours import add_neighbours, with_recounted_neighbours
from labelgap.findings.report import Evidence
from labelgap.findings.sorting import Floor, finding_of
from labelgap.labels.verdict.closeness import EffectGraph
from labelgap.models.background import shipped_background
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.store.backgrounds import Background, EffectCounts
from labelgap_dictionaries.concepts import load_concepts


def report(**details):
    place = {"document": "d", "source": "imported", "offset": 0, "length": 1, "start": 0, "end": 1}
    usual = {"kind": Kind.REVIEW, "reporter": Reporter.PATIENT, "form": "rash", "confidence": 1}
    return Evidence(**place | usual | details)


def finding(name, reports, status=Status.UNLISTED, *, serious=False, elsewhere=100, **fields):
    """Of 100 reports on the drug, against `elsewhere` of 10,000 on other drugs."""
    made = finding_of(Effect(name, name, "skin", serious), Verdict(status, ""), [report()] * reports)
    table = disproportion(reports, 100 - reports, elsewhere, 10_000 - elsewhere)
    return ranking.scored(made.model_copy(update=fields), 100, table)


def order(*findings):
    return [each.effect for each in sorted(findings, key=ranking.by_score)]


def test_the_specific_the_serious_and_what_the_class_lists_go_before_what_is_said_of_every_drug():
    usual = finding("usual", 6, elsewhere=1_500)
    assert order(usual, finding("specific", 4, elsewhere=5))[0] == "specific"
    assert order(usual, finding("serious", 2, serious=True, elsewhere=500))[0] == "serious"
    assert order(usual, finding("in class", 4, elsewhere=1_000, listed_in_class=["a", "b"]))[0] == "in class"


def test_a_related_finding_with_strong_evidence_passes_a_weak_unlisted_one_but_never_a_strong_one():
    related, listed = finding("related", 60, Status.RELATED), finding("listed", 90, Status.LISTED)
    weak, strong = finding("weak", 2), finding("strong", 8)
    assert order(listed, weak, related, strong) == ["strong", "related", "weak", "listed"]


def test_a_clear_passage_comes_before_a_doubtful_one_that_has_more_detail_or_a_stronger_source():
    clear = report()
    others = (
        report(confidence=0.6, dechallenge=True, rechallenge=True),
        report(doubtful=True, dechallenge=True),
        report(confidence=0.55, kind=Kind.PAPER, study_type="trial"),
    )
    assert min([*others, clear], key=ranking.by_strength) is clear


def test_a_post_that_names_the_drug_comes_before_one_that_does_not():
    named, unnamed = report(kind=Kind.POST, names_drug=True), report(kind=Kind.POST, dechallenge=True)
    assert min([unnamed, named], key=ranking.by_strength) is named


def test_an_effect_that_most_writers_name_as_their_illness_ranks_lower_and_says_so():
    illness = finding("illness", 10, named_otherwise=80)
    assert order(illness, finding("other", 5)) == ["other", "illness"]
    assert "80 name it without blaming the drug" in illness.why
    only = finding_of(Effect("x", "x", "skin"), Verdict(Status.UNLISTED, ""), [report(verified=True)])
    assert Floor(2, 100).lists_of(only.model_copy(update={"named_otherwise": 5})) == []


def test_close_effects_name_each_other_and_follow_a_recount():
    found = [finding(name, n) for name, n in (("palpitations", 5), ("fast-heart-rate", 3), ("acne", 2))]
    add_neighbours(found, EffectGraph(Vocabulary(load_concepts())))
    assert [[(n.effect, n.reports) for n in f.neighbours] for f in found] == [
        [("fast-heart-rate", 3)],
        [("palpitations", 5)],
        [],
    ]
    assert with_recounted_neighbours({"palpitations": found[0]})["palpitations"].neighbours == []


def own_counts(drugs, kind=Kind.REVIEW):
    return Background(3, 0, {f"drug {n}": {kind: EffectCounts(50, {"acne": 5})} for n in range(drugs)})


@pytest.mark.parametrize(("drugs", "whose"), [(5, "public"), (60, "your")])
def test_a_users_own_background_serves_only_when_it_is_broad(drugs, whose):
    comparator = Comparison(own_counts(drugs)).comparator("drug 0", {Kind.REVIEW: 20})
    assert comparator.summary().comparator.startswith(f"{whose} reviews on ")


def test_the_table_leaves_out_the_drugs_own_counts():
    comparator = Comparison(own_counts(60)).comparator("drug 0", {Kind.REVIEW: 20})
    table = comparator.table(finding("acne", 4), 20)
    assert (table.a, table.b, table.c, table.d) == (4, 16, 59 * 5, 59 * 45)


def test_papers_are_compared_with_papers_and_a_mix_with_the_same_mix():
    def rate(reporting):
        table = Comparison(None).comparator("new drug", reporting).table(finding("fatigue", 1), 10)
        return table.c / (table.c + table.d)

    papers, reviews = rate({Kind.PAPER: 10}), rate({Kind.REVIEW: 10})
    assert reviews > 2 * papers
    assert rate({Kind.POST: 10}) == reviews
    assert rate({Kind.PAPER: 5, Kind.REVIEW: 5}) == pytest.approx((papers + reviews) / 2, abs=0.001)


def test_another_domain_is_not_compared_with_drugs():
    assert Comparison(None, of_drugs=False).comparator("knee replacement", {Kind.REVIEW: 20}) is None


def test_the_shipped_background_holds_only_the_dictionarys_ids():
    counts = (each for own in shipped_background().drugs.values() for each in own.values())
    ids = {id_ for each in counts for id_ in each.effects}
    assert len(ids) > 500 and ids <= load_concepts().keys()


@pytest.mark.parametrize(
    ("system", "serious", "details", "expected"),
    [
        ("skin", False, {}, ["single_reports"]),
        ("skin", True, {"confidence": 0.75, "doubtful": True}, ["single_reports", "lone_serious"]),
        ("skin", True, {"kind": Kind.PAPER, "study_type": "trial"}, ["lone_serious"]),
        ("skin", False, {"kind": Kind.PAPER, "study_type": "case report"}, ["findings"]),
        ("skin", False, {"confidence": 0.75}, []),
        ("skin", False, {"doubtful": True}, []),
        ("skin", False, {"verified": False}, []),
        ("skin", True, {"confidence": 0.55}, []),
        (None, False, {}, []),
        (None, False, {"kind": Kind.PAPER, "study_type": "case report"}, ["findings"]),
        (None, False, {"kind": Kind.PAPER, "study_type": "case report", "confidence": 0.6}, []),
    ],
)
def test_where_an_effect_with_one_report_is_shown(system, serious, details, expected):
    evidence = [report(**{"verified": True} | details)]
    only = finding_of(Effect("x", "x", system, serious), Verdict(Status.UNLISTED, ""), evidence)
    assert Floor(2, 100).lists_of(only) == expected
