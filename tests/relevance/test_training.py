import json

import pytest
from typer.testing import CliRunner

from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput, SourcesFailed
from labelgap.core.label import Label, Section, SectionKind
from labelgap.core.settings import load_settings
from labelgap.models.network import load_network
from labelgap.relevance.judgement import CLASSES, Relevance
from labelgap.run.workspace import Workspace
from labelgap.sources.search import pubmed
from labelgap.store.documents import IMPORTED
from labelgap_dictionaries.feature_tables import load_sections
from labelgap_training.cli import cli
from labelgap_training.relevance.examples import Example
from labelgap_training.relevance.fitting import fit_network, save_network
from labelgap_training.relevance.gathering import judgements
from labelgap_training.relevance.rules import paper_rule, scan, strict_rule
from labelgap_training.relevance.texts import HELD_OUT, Scored, Texts, json_lines
from labelgap_training.relevance.topics import label_topics
from tests.servers import PubMed, Record

LABEL = Label(
    "Lisinopril tablets",
    (
        Section(SectionKind.INDICATIONS, "Indications", "For the treatment of hypertension."),
        Section(
            SectionKind.ADVERSE_REACTIONS, "Reactions", "Cough, dizziness, liver failure and hypertension."
        ),
    ),
    ("lisinopril",),
)
HARM, BENEFIT = "Lisinopril caused a cough.", "Lisinopril is a treatment for hypertension."


@pytest.fixture
def topics(resources):
    return label_topics(resources.catalog.resolve("lisinopril"), [LABEL], resources.vocabulary)


@pytest.fixture
def store():
    store = Workspace(load_settings()).store
    store.labels.add("lisinopril", LABEL, IMPORTED)
    return store


def label(*arguments):
    result = CliRunner().invoke(cli, ["label", *arguments], catch_exceptions=False)
    return {line["document"]: line["answer"] for line in map(json.loads, result.stdout.splitlines())}


def test_a_drugs_two_sets_are_disjoint(topics):
    assert (len(topics.effects), len(topics.illnesses)) == (3, 1)
    assert not set(topics.effects) & set(topics.illnesses)


@pytest.mark.parametrize(
    ("text", "paper", "strict"),
    [
        (HARM, "mild", "mild"),
        ("Lisinopril caused liver failure.", "severe", "severe"),
        (BENEFIT, "none", "none"),
        ("Lisinopril did not cause cough.", None, None),
        ("We gave lisinopril to patients with cough.", "mild", None),
        ("Unlike lisinopril, enalapril caused cough.", "mild", None),
        ("I took lisinopril for hypertension and got hiccups.", "none", None),
        ("Metformin caused a cough.", None, None),
    ],
)
def test_both_rules(resources, topics, text, paper, strict):
    found = scan(Document("hash:1", Kind.PAGE, text), topics, resources)
    assert (paper_rule(found), strict_rule(found)) == (paper, strict)


def test_the_two_queries_and_the_imported_documents_give_the_examples(store, monkeypatch):
    store.documents.add([Document("hash:own", Kind.REVIEW, "It made me dizzy.", product="Zestril")], IMPORTED)
    store.documents.add([Document("url:found-by-brave", Kind.PAGE, HARM)], "brave")
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    with PubMed(lambda query: [Record("1", HARM) if "cough" in query else Record("2", BENEFIT)]) as server:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", server.url)
        assert label("--source", "pubmed") == {"hash:own": "mild", "pmid:1": "mild", "pmid:2": "none"}


def test_labelling_needs_a_label():
    with pytest.raises(BadInput, match="import labels"):
        label("lisinopril")


def test_brave_is_never_asked(store):
    with pytest.raises(BadInput, match="forbid training"):
        label("--source", "brave")


def test_a_failed_source_is_not_an_empty_result(store):
    with pytest.raises(SourcesFailed):
        label("--source", "pubmed")


def test_a_fitted_network_is_saved_and_judges(resources, tmp_path):
    texts = {"mild": {"drug": [0], "blamed": [2], "word": range(4)}, "none": {"drug": [0], "word": range(4)}}
    examples = [Example(Document("hash:1", Kind.PAGE, ""), "zorva", answer) for answer in [*texts] * 50]
    save_network(fit_network(examples, [*texts.values()] * 50, load_sections()), tmp_path / "new.npz")
    judged = Relevance(resources.vocabulary, load_network(tmp_path / "new.npz")).judge_marks(
        [*texts.values()]
    )
    assert [judgement.severity for judgement in judged] == [*texts]
    with pytest.raises(BadInput, match="not both"):
        fit_network(examples[:1], [texts["mild"]], load_sections())


def test_a_scored_text_is_known_by_id_by_wording_and_inside_a_longer_text(tmp_path):
    sentence = "A woman of sixty developed a purple tongue after three days of zorvatin."
    cases = [{"id": "a", "text": "Didn&#39;t help."}, {"id": "b", "html": f"<p>{sentence}</p>"}]
    (tmp_path / "some.relevance.jsonl").write_text("\n".join(map(json.dumps, cases)))
    scored = Scored(tmp_path)
    assert scored.holds("a", "Other words.")
    assert scored.holds("c", "DIDN'T  HELP")
    assert scored.holds("c", f"Case report\n{sentence} She recovered.")
    assert not scored.holds("c", "It didn't help, and it gave me hives.")


def test_the_judged_tables_are_well_formed():
    for collection in ("reviews", "abstracts", "pages"):
        table = judgements(collection)
        assert {answer for _, _, answer in table} == set(CLASSES)
        assert len({(id_, drug) for id_, drug, _ in table}) == len(table)


def test_no_scored_page_or_review_is_left_to_train_on(data):
    texts = Texts(data)
    cases = [case for file in (data / "cases").glob("*.jsonl") for case in json_lines(file)]
    pages = texts.pages()
    assert len(pages) > 30
    assert not pages.keys() & {case.get("id") for case in cases}
    wordings, rows = {case.get("text") for case in cases}, list(texts.review_rows())
    scored = {row["id"] for row in rows if row["text"] in wordings}
    held_out = {row["id"] for row in rows if row["id"].startswith(HELD_OUT)}
    assert scored - held_out
    assert held_out
    assert texts.reviews(scored | held_out) == {}
