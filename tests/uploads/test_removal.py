"""The list of what was loaded, and taking a wrong upload or label out again."""

from dataclasses import replace

import pytest

from labelgap.admin import accounts
from labelgap.core.document import Document, Kind
from labelgap.core.user import Access
from tests.processes import until
from tests.product import LABEL, by_effect, find, label_file, labelgap, serving, stock
from tests.traces import places_with
from tests.watch.test_watch import HAIR, TINNITUS, inbox, news, results

DOCUMENTS, LABELS = "/api/uploads/documents", "/api/uploads/labels"


@pytest.fixture
def client():
    with serving() as client:
        yield client


def upload(client, texts, name="mine.csv", **options):
    body = "text\n" + "".join(f'"{text}"\n' for text in texts)
    reply = client.post(DOCUMENTS, params={"name": name, **options}, content=body)
    assert reply.status_code == 200, reply.text
    return reply.json()


def remove(client, name, **options):
    [listed] = (each for each in client.get(DOCUMENTS).json()["uploads"] if each["name"] == name)
    return client.delete(f"{DOCUMENTS}/{listed['id']}", params=options)


def stored():
    return {text: product for _, _, product, text in results().workspace.store.documents.scan()}


def on_page(client):
    return by_effect(client.get("/api/drugs/Lipitor", params={"verdict": "all"}).json())


def test_the_lists_say_who_when_and_for_which_drug(client, tmp_path):
    stock(tmp_path)
    store = results().workspace.store
    accounts.add_user(store.accounts, "ward", Access.REVIEWER, "a long enough password")
    client.headers["Authorization"] = f"Bearer {accounts.issue_token(store.accounts, 'ward', 't', None)[1]}"
    for _ in range(2):
        upload(client, TINNITUS, drug="Zoloft")
    client.post(LABELS, params={"name": "new.xml"}, content=replace(LABEL, version=2).xml())
    newest, first = client.get(DOCUMENTS).json()["uploads"]
    assert (newest["name"], newest["added_by"], newest["drugs"]) == ("mine.csv", "ward", {"sertraline": 2})
    assert (first["name"], first["added"]) == ("rows.csv", 9)
    assert client.get(DOCUMENTS, params={"drug": "Lipitor"}).json()["uploads"] == [first]
    labels = client.get(LABELS, params={"drug": "Lipitor"}).json()["labels"]
    assert [(each["name"], each["added_by"]) for each in labels] == [
        ("new.xml", "ward"),
        (f"{LABEL.brand}.xml", first["added_by"]),
    ]
    accounts.add_user(store.accounts, "guest", Access.READER, "a long enough password")
    client.headers["Authorization"] = f"Bearer {accounts.issue_token(store.accounts, 'guest', 't', None)[1]}"
    assert client.get(DOCUMENTS).status_code == client.delete(f"{DOCUMENTS}/1").status_code == 403


def test_no_result_rests_on_a_removed_upload_and_it_can_be_loaded_again(database, client, tmp_path):
    stock(tmp_path)
    upload(client, [*TINNITUS, HAIR[0]], drug="Lipitor")
    before = by_effect(find("--offline"))
    assert (before["tinnitus"]["reports"], before["hair loss"]["reports"]) == (2, 4)
    removed = remove(client, "mine.csv").json()
    assert (removed["documents"], removed["changed"], removed["runs"]) == (3, ["atorvastatin"], [])
    for findings in (on_page(client), by_effect(find("--offline"))):
        assert ("tinnitus" in findings, findings["hair loss"]["reports"]) == (False, 3)
    assert find("--offline")["documents"]["found"] == 9
    assert client.delete(f"{DOCUMENTS}/2").status_code == 404
    assert upload(client, TINNITUS, drug="Lipitor")["added"] == 2


def test_a_document_stays_while_another_upload_or_a_search_has_it(database, client):
    paper = Document("pmid:7", Kind.PAPER, "Found by a search.")
    results().workspace.store.documents.add([paper], "pubmed")
    client.post(
        DOCUMENTS, params={"name": "papers.csv"}, content="pmid,abstract\n7,Found by a search.\n8,Mine."
    )
    upload(client, ["One.", "Two."], "january.csv")
    upload(client, ["Two.", "Three."], "february.csv")
    assert "1 more came with another file" in client.get(f"{DOCUMENTS}/2").json()["effect"]
    remove(client, "january.csv")
    remove(client, "papers.csv")
    assert sorted(stored()) == ["Found by a search.", "Three.", "Two."]
    remove(client, "february.csv")
    assert list(stored()) == ["Found by a search."]


def test_a_drug_that_a_wrong_upload_gave_to_stored_rows_is_taken_back(database, client):
    upload(client, ["One."], "plain.csv")
    upload(client, ["One."], "wrong.csv", drug="Zoloft")
    upload(client, ["One.", "Two."], "wrong again.csv", drug="Zoloft")
    remove(client, "wrong.csv")
    assert stored() == {"One.": "Zoloft", "Two.": "Zoloft"}
    remove(client, "wrong again.csv")
    assert stored() == {"One.": None}


def test_the_same_rows_under_the_right_drug_outlast_the_wrong_upload(client):
    upload(client, ["One."], "wrong.csv", drug="Zoloft")
    upload(client, ["One."], "right.csv", drug="Lipitor")
    remove(client, "wrong.csv")
    assert stored() == {"One.": "Lipitor"}


def test_nothing_is_removed_during_a_search(client):
    upload(client, ["One."])
    results().workspace.store.runs.start_or_join("atorvastatin", '{"drug":"Lipitor"}', "going")
    assert remove(client, "mine.csv").status_code == 429
    assert (list(stored()), len(client.get(DOCUMENTS).json()["uploads"])) == (["One."], 1)


def test_entries_that_rested_on_it_leave_the_inbox_and_true_news_is_not_missed(client, tmp_path):
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--offline")
    news()
    upload(client, [*TINNITUS, *HAIR], drug="Lipitor")
    assert len(news()) == 2
    remove(client, "mine.csv")
    assert inbox() == news() == []
    upload(client, [*TINNITUS, *HAIR], drug="Lipitor")
    assert sorted(news()) == [("grown", "hair loss"), ("new", "tinnitus")]


def test_a_removed_label_gives_no_verdict_and_the_search_is_repeated_without_it(client, tmp_path):
    stock(tmp_path)
    wrong = replace(LABEL, version=2, reactions="Alopecia was reported.")
    find("--offline", "--label", label_file(tmp_path, wrong))
    assert on_page(client)["hair loss"]["status"] == "listed"
    newest, first = client.get(LABELS).json()["labels"]
    assert newest["added_by"]
    [run] = client.delete(f"{LABELS}/{newest['id']}", params={"search_again": True}).json()["runs"]
    until(lambda: client.get(f"/api/runs/{run}").json()["status"] == "done")
    assert on_page(client)["hair loss"]["status"] == "unlisted"
    assert labelgap("label", "remove", first["id"]).code == 0
    assert {(each["status"], each["label_match"]) for each in on_page(client).values()} == {
        ("no_label", None)
    }


def test_no_word_of_a_removed_upload_is_left(client, tmp_path, monkeypatch):
    monkeypatch.setattr("labelgap.store.word_index.STRETCH_IDS", 1)
    monkeypatch.setattr("labelgap.store.word_index.STRETCHES", 2)
    upload(client, ["It gave me zorbly quivering toes and hair loss."], drug="Lipitor")
    stock(tmp_path)
    find("--offline")
    labelgap("ask", "Lipitor", "--effect", "hair loss", "--offline")
    assert places_with("zorbly") >= {"document", "word_block", "wording", "derived"}
    remove(client, "mine.csv")
    assert places_with("zorbly") == set()


@pytest.mark.parametrize("files", [["first.csv"], ["first.csv", "second.csv"]])
def test_text_that_an_upload_added_to_a_stored_paper_goes_with_it(database, client, tmp_path, files):
    stock(tmp_path)
    title, documents = "A patient on atorvastatin", results().workspace.store.documents
    documents.add([Document("pmid:7", Kind.PAPER, title, title=title)], "pubmed")
    before = documents.get(["pmid:7"])
    row = f"7,{title},We report tinnitus and zorbly toes caused by atorvastatin."
    bodies = f"pmid,title,abstract\n{row}", f"pmid,title,abstract,doi\n{row},10.1000/x"
    for name, body in zip(files, bodies, strict=False):
        assert client.post(DOCUMENTS, params={"name": name}, content=body).json()["updated"] == 1
    assert "pmid:7" in str(find("--offline")["passages"])
    for name in files:
        remove(client, name).raise_for_status()
    assert documents.get(["pmid:7"]) == before
    assert places_with("zorbly") == set()
    assert "tinnitus" not in client.get("/api/drugs/Lipitor", params={"verdict": "all"}).text
