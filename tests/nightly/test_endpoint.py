"""A language model as the second reader, played by a server on loopback."""

import json
import logging

import pytest

from labelgap.models.endpoint import Endpoint
from labelgap.reading.second import prompt
from labelgap_training.nightly.written import written_texts
from tests.nightly.homes import night, train
from tests.product import by_effect, find, import_rows, labelgap, serving, stock
from tests.servers import Answer, Server

PATH, MODEL, KEY = "/v1/chat/completions", "small-model:8b", "s3cret-k3y"
FIND = "/api/drugs/Lipitor/unrecognized?offline=true"


def completion(content, finish_reason="stop"):
    return {
        "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}]
    }


class LanguageModel(Server):
    """It knows the gate set by heart. Elsewhere all is a harm, unless `changes` has the words."""

    def __init__(self, gate_set):
        super().__init__({PATH: self._complete})
        self.marked = {one.text.text: [one.text.text[a:b] for a, b in one.effects] for one in gate_set}
        # Fields to replace in the answer, by a part of a candidate's words. "" is a part of all.
        self.changes = {}

    def texts(self):
        return [self._asked(request)["text"] for request in self.requests]

    def _asked(self, request):
        return json.loads(json.loads(request.body)["messages"][1]["content"])

    def _complete(self, request):
        asked = self._asked(request)
        return completion(json.dumps({"answers": [self._entry(asked, one) for one in asked["candidates"]]}))

    def _entry(self, asked, candidate):
        words = candidate["words"]
        harm = any(words in marked or marked in words for marked in self.marked.get(asked["text"], [words]))
        entry = {
            "number": candidate["number"],
            "quote": asked["text"],
            "answer": "harm" if harm else "illness",
        }
        changes = next((fields for part, fields in self.changes.items() if part in words), {})
        return entry | {"sure": True} | changes


@pytest.fixture
def model(home, monkeypatch):
    with LanguageModel(written_texts(home.workspace.resources())) as server:
        for name, value in {"URL": f"{server.url}/v1/", "MODEL": MODEL, "KEY": KEY}.items():
            monkeypatch.setenv(f"LABELGAP_SECOND_READER_{name}", value)
        yield server


@pytest.fixture
def passed(model, easy_gate):
    assert train("models", "try-endpoint").code == 0
    model.requests.clear()
    return model


def read(folder, *texts):
    (folder / "texts.jsonl").write_text(
        "".join(json.dumps({"text": t, "drug": "Lipitor"}) + "\n" for t in texts)
    )
    return labelgap("read", folder / "texts.jsonl", "--json")


def found(client):
    reply = client.get(FIND)
    assert reply.status_code == 200, reply.text
    return reply.json()


def told(report):
    return [note for note in report["notes"] if MODEL in note]


def test_it_is_sent_no_document_until_it_has_passed_the_whole_gate_set(model, tmp_path):
    stock(tmp_path)
    note = f"The language model {MODEL} has not been tested yet, so labelgap's own second reader is used."
    with serving() as client:
        before = found(client)
        assert (told(before), model.requests) == ([note], [])
        assert note in read(tmp_path, "It gave me a rash.").err and note in train("models", "list").out
        assert "try-endpoint" in labelgap("doctor", "--offline").out
        assert "has not been tested yet" in client.get("/models").text
        trial = train("models", "try-endpoint", "--json").json
        assert (trial["passed"], trial["dropped"], trial["score"]["examples"] > 400) == (True, 0, True)
        assert set(model.texts()) <= model.marked.keys()
        model.changes["nausea"] = {"answer": "denied"}
        after = found(client)
        model.route(PATH, Answer(status=500))
        import_rows(tmp_path, ["It gave me hives."])
        assert client.get(FIND).status_code == 502
        assert f"{MODEL} as second reader" in client.get("/models").text
    assert (told(after), after["models"]["second_reader"].split()[0]) == ([], MODEL)
    assert ("hair loss" in by_effect(after), "nausea" in by_effect(after)) == (True, False)
    sent = json.loads(model.requests[-1].body)
    assert (sent["model"], sent["response_format"]["json_schema"]["schema"]) == (MODEL, prompt.SCHEMA)
    assert model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("change", [{"answer": "harm"}, {"answer": "denied"}, {"quote": "Made up."}])
def test_a_poor_model_is_refused_and_loses_an_earlier_pass(passed, tmp_path, change):
    passed.changes[""] = change
    done = train("models", "try-endpoint")
    assert (done.code, done.out.startswith("Refused.")) == (1, True)
    passed.requests.clear()
    assert "did not pass its test" in read(tmp_path, "It gave me a rash.").err
    assert passed.requests == []


def test_a_pass_holds_for_one_address_model_and_prompt(passed, monkeypatch):
    def serves():
        return "at an endpoint" in train("models", "list").out

    for name, value, still in (
        ("URL", f"{passed.url}/v2", False),
        ("MODEL", "other", False),
        ("KEY", "new", True),
    ):
        with monkeypatch.context() as changed:
            changed.setenv(f"LABELGAP_SECOND_READER_{name}", value)
            assert serves() == still, name
    monkeypatch.setattr(prompt, "VERSION", "reworded")
    assert not serves()


def test_an_answer_with_a_false_quote_is_dropped(passed, tmp_path):
    passed.changes["hiccups"] = {"quote": "It gave me terrible hiccups"}
    [text] = read(tmp_path, "It gave me a rash. I had no hiccups.").lines
    said = {mention["effect"]: (mention["answer"], mention["counted"]) for mention in text["mentions"]}
    assert said == {"rash": ("harm", True), "hiccups": (None, False)}


def test_a_failure_fails_the_run_is_not_kept_and_shows_no_key(passed, home, tmp_path, monkeypatch, caplog):
    stock(tmp_path)
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("LABELGAP_SECOND_READER_SECONDS", "0.5")
    working, printed = passed.routes[PATH], ""
    for answer, words in (
        (Answer({"error": {"message": f"Wrong key: {KEY}"}}, 401), "LABELGAP_SECOND_READER_KEY"),
        (Answer(KEY, 500), "server error"),
        (Answer(status=307, headers={"Location": f"{passed.url}/elsewhere"}), "HTTP 307"),
        (passed.hang, "took too long"),
        ("<html>Sign in</html>", "other than JSON"),
        ({"choices": []}, "unexpected shape"),
        (completion(f"Sure! {KEY}"), "form that was asked for"),
        (completion(None), "form that was asked for"),
        (completion('{"answers": [', "length"), "ran out of room"),
        (completion('{"answers": []}'), "none of the questions"),
    ):
        passed.route(PATH, answer)
        done = labelgap("find", "Lipitor", "--offline", "--json")
        assert (done.code, done.out, words in done.err, MODEL in done.err) == (1, "", True, True), done.err
        printed += done.err
    monkeypatch.delenv("LABELGAP_SECOND_READER_SECONDS")
    passed.route(PATH, working)
    passed.changes[""] = {"quote": "Made up."}
    assert "did not quote the text" in labelgap("find", "Lipitor", "--offline").err
    passed.changes.clear()
    assert "hair loss" in by_effect(find("--offline"))
    assert KEY not in printed + caplog.text + labelgap("doctor", "--offline").out
    assert [
        file for file in home.path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()
    ] == []
    assert passed.asked("/elsewhere") == []


def test_answers_are_kept_while_another_reader_serves_and_a_night_asks_nothing(
    passed, home, tmp_path, monkeypatch
):
    stock(tmp_path)
    first = find("--offline")
    passed.requests.clear()
    with monkeypatch.context() as unnamed:
        for name in ("URL", "MODEL"):
            unnamed.delenv(f"LABELGAP_SECOND_READER_{name}")
        assert find("--offline")["models"] != first["models"]
    assert find("--offline", "--refresh")["findings"] == first["findings"]
    home.review(each=3)
    assert night()["candidate"]
    assert passed.requests == []


def test_offline_nothing_goes_to_an_endpoint_on_another_machine(passed, tmp_path, monkeypatch):
    monkeypatch.setattr(Endpoint, "is_local", False)
    stock(tmp_path)
    report = find("--offline")
    assert "is not on this computer" in told(report)[0] and MODEL not in report["models"]["second_reader"]
    assert labelgap("screen").code == 0
    monkeypatch.setenv("LABELGAP_OFFLINE", "1")
    assert "is not on this computer" in read(tmp_path, "It gave me a rash.").err
    assert "work offline" in train("models", "try-endpoint").err
    assert passed.requests == []
    monkeypatch.delenv("LABELGAP_OFFLINE")
    assert read(tmp_path, "It gave me a rash.").code == 0
    assert passed.texts() == ["It gave me a rash."]


def test_a_proxy_is_used_for_another_machine_and_never_for_this_one(passed, tmp_path, monkeypatch):
    with Server(passed.routes) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        with monkeypatch.context() as offline:
            offline.setenv("LABELGAP_OFFLINE", "1")
            read(tmp_path, "It gave me a rash.")
        assert (len(passed.requests), len(proxy.requests)) == (1, 0)
        monkeypatch.setattr(Endpoint, "is_local", False)
        read(tmp_path, "It gave me a rash.")
        assert (len(passed.requests), len(proxy.requests)) == (1, 1)


@pytest.mark.parametrize(
    ("url", "name", "words"),
    [("", "", "Name the endpoint"), ("", MODEL, "Set both"), (f"user:{KEY}@127.0.0.1:9", MODEL, "such as")],
)
def test_settings_that_name_no_endpoint_are_bad_input(monkeypatch, url, name, words):
    monkeypatch.setenv("LABELGAP_SECOND_READER_URL", url)
    monkeypatch.setenv("LABELGAP_SECOND_READER_MODEL", name)
    done = train("models", "try-endpoint")
    assert (done.code, words in done.err, KEY in done.err) == (2, True, False)
