"""`import labelgap`, and the routes that answer the same questions."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import labelgap
from tests.label_servers import DailyMed, OpenFda
from tests.product import LABEL, REVIEWS, find, import_rows, label_file, serving, stock
from tests.product import labelgap as command
from tests.servers import PubMed, Record

README = Path(__file__).parents[2] / "README.md"


def run_script(folder, script, **environment):
    (folder / "script.py").write_text(script, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_find_gives_the_fields_of_the_commands_json(tmp_path):
    import_rows(tmp_path, REVIEWS)
    report = labelgap.find("Lipitor", offline=True, label=label_file(tmp_path), all=True, evidence=1)
    assert report.model_dump(mode="json") == find("--offline", "--all", "--evidence", "1")
    first = report.rows()[0]
    assert (first["rank"], first["effect"], first["status"], first["reports"]) == (
        1,
        "hair loss",
        "unlisted",
        3,
    )


def test_check_and_read_answer_alike_in_python_in_the_terminal_and_over_http(tmp_path):
    stock(tmp_path)
    checked = labelgap.check("Lipitor", ["sore muscles", "hiccups"], offline=True)
    assert [answer.status for answer in checked] == ["listed", "unlisted"]
    [text] = labelgap.read("It gave me hiccups.", drug="Lipitor")
    assert [(m.effect, m.drug, m.role) for m in text.mentions] == [("hiccups", "atorvastatin", "adverse")]
    (tmp_path / "one.jsonl").write_text('{"id": 1, "drug": "Lipitor", "text": "It gave me hiccups."}')
    with serving() as client:
        asked = {"drug": "Lipitor", "term": ["sore muscles", "hiccups"], "offline": True}
        assert client.get("/api/check", params=asked).json() == [a.model_dump(mode="json") for a in checked]
        read = client.post("/api/read", json={"texts": ["It gave me hiccups."], "drug": "Lipitor"}).json()
        assert client.get("/api/check?drug=Lipiter&term=rash").json()["suggestions"][0] == "Lipitor"
    assert read == command("read", tmp_path / "one.jsonl", "--json").lines
    assert read == [text.model_dump(mode="json", exclude_unset=True)]


def test_reading_and_checking_a_label_file_make_no_home(tmp_path):
    assert labelgap.check("Lipitor", "myalgia", label=label_file(tmp_path))[0].status == "listed"
    assert labelgap.read([{"Review": "Lipitor gave me a rash.", "drug": float("nan")}])[0].mentions
    assert not (tmp_path / "home").exists()


def test_a_row_that_is_no_text_has_an_error_and_spoils_no_other():
    bad, good = labelgap.read([{"title": "Rash"}, "Lipitor gave me a rash."])
    assert "row 1" in bad.error
    assert [row["effect"] for row in good.rows()] == ["rash"]


def test_errors_are_typed_and_name_the_cause():
    with pytest.raises(labelgap.UnknownDrug) as unknown:
        labelgap.check("Lipiter", "rash", offline=True)
    assert "Lipitor" in unknown.value.suggestions
    with pytest.raises(labelgap.BadInput, match="evidence"):
        labelgap.find("Lipitor", offline=True, evidence=-1)
    with pytest.raises(labelgap.SourcesFailed):
        labelgap.find("Lipitor")


def test_a_notebooks_table_keeps_outside_text_as_text_and_shows_the_limits(tmp_path):
    stock(tmp_path)
    html = labelgap.find("Lipitor", offline=True, min_reports=3)._repr_html_()
    assert "<td>hair loss</td>" in html
    assert "Narrowed" in html
    table = labelgap.check("Lipitor", "<script>rash", offline=True)._repr_html_()
    assert "&lt;script&gt;rash" in table


def test_an_online_search_works_inside_a_running_event_loop(monkeypatch):
    papers = [Record(str(n), "Atorvastatin-induced alopecia", f"Patient {n} lost her hair.") for n in (1, 2)]

    async def notebook_cell():
        return labelgap.find("Lipitor", source="pubmed"), labelgap.check("Lipitor", "myalgia")

    with PubMed(papers) as pubmed, OpenFda([LABEL.record()]) as openfda, DailyMed([LABEL]) as dailymed:
        for name, server in {"PUBMED": pubmed, "OPENFDA": openfda, "DAILYMED": dailymed}.items():
            monkeypatch.setenv(f"LABELGAP_{name}_URL", server.url)
        report, [answer] = asyncio.run(notebook_cell())
    assert (report.findings[0].effect, answer.status) == ("hair loss", "listed")


def test_a_script_without_a_main_guard_runs_once_although_workers_read(tmp_path):
    script = (
        "import labelgap, multiprocessing\n"
        "print('started')\n"
        "texts = labelgap.read([f'On day {n} it gave me a rash. ' * 40 for n in range(200)])\n"
        "print(len(texts), len(multiprocessing.active_children()))\n"
    )
    assert run_script(tmp_path, script, LABELGAP_WORKERS="2").split() == ["started", "200", "2"]


def test_the_readmes_example_runs_beside_a_users_own_app_and_training_files(tmp_path):
    stock(tmp_path)
    for name in ("app", "training", "dictionaries"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module was imported')")
    [example] = re.findall(r"```python\n(.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)
    assert "hair loss" in run_script(tmp_path, example, LABELGAP_OFFLINE="true")
