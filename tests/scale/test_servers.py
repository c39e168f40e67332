"""Several servers on one database, and what an operator sees of one."""

import json
from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from labelgap.web import run_queue
from tests.postgres import PASSWORD
from tests.processes import server, until
from tests.product import serving, stock

LIPITOR = "/api/drugs/Lipitor/unrecognized?offline=true"


def events(log, name):
    lines = map(json.loads, log.read_text().split("\n")[1:-1])
    return [line for line in lines if line["event"] == name]


def sample(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return sum(
        s.value for f in families for s in f.samples if s.name == name and labels.items() <= s.labels.items()
    )


def test_two_servers_do_each_run_once_and_see_each_others_decisions(database, tmp_path, monkeypatch):
    monkeypatch.setenv("LABELGAP_LOG_REQUESTS", "true")
    logs = [tmp_path / "one.log", tmp_path / "two.log"]
    with server(logs[0]) as one, server(logs[1]) as two, ThreadPoolExecutor(24) as pool:
        stock(tmp_path)
        asked = [(client, f"{LIPITOR}&min_reports={n}") for n in (1, 2, 3) for client in (one, two)] * 4
        answers = set(pool.map(lambda pair: (pair[1], pair[0].get(pair[1]).json()["run"]), asked))
        assert len(answers) == 3
        decision = {"subject": "verdict", "effect_id": "hair-loss", "choice": "listed"}
        assert "hair loss" in [finding["effect"] for finding in two.get(LIPITOR).json()["findings"]]
        assert one.post("/api/drugs/Lipitor/decisions", json=decision).status_code == 201
        assert "hair loss" not in [finding["effect"] for finding in two.get(LIPITOR).json()["findings"]]
    started = [event["run"] for log in logs for event in events(log, "run started")]
    assert sorted(started) == sorted(run for _, run in answers)
    request = events(logs[0], "request")[0]
    assert (request["route"], request["status"], request["level"]) == (
        "/api/drugs/{name}/unrecognized",
        200,
        "info",
    )
    assert not any(secret in logs[0].read_text() for secret in ("Lipitor", "atorvastatin", PASSWORD))


def test_metrics_count_requests_runs_and_documents(database, tmp_path):
    stock(tmp_path)
    with serving() as client:
        for path in (LIPITOR, LIPITOR, "/api/drugs/Liptior/unrecognized?offline=true", "/nowhere"):
            client.get(path)
        route = "/api/drugs/{name}/unrecognized"
        assert sample(client, "labelgap_requests_total", route=route, status="200") == 2
        assert sample(client, "labelgap_requests_total", status="404") == 2
        assert sample(client, "labelgap_request_seconds_count", route=route) == 3
        assert until(lambda: sample(client, "labelgap_run_seconds_count", outcome="done")) == 1
        assert sample(client, "labelgap_documents") == 9


def test_a_server_is_not_ready_while_its_database_is_down(postgres, monkeypatch):
    with postgres.new_database() as url:
        monkeypatch.setenv("LABELGAP_DATABASE_URL", url)
        with serving() as client:
            assert client.get("/ready").status_code == 200
            postgres.stop()
            try:
                statuses = [client.get(path).status_code for path in ("/health", "/ready", LIPITOR)]
            finally:
                postgres.start()
            assert statuses == [200, 503, 503]
            assert client.get("/ready").status_code == 200


def test_a_full_queue_answers_429_but_a_queued_run_can_be_joined(database, tmp_path, monkeypatch):
    stock(tmp_path)
    monkeypatch.setattr(run_queue, "QUEUED_RUNS", 2)
    # No run ever gets its turn.
    monkeypatch.setattr("labelgap.run.runner.CONCURRENT_RUNS", 0)
    monkeypatch.setattr("labelgap.run.runner.HEARTBEAT_SECONDS", 3_600)
    with serving() as client:
        asked = [{"drug": "Lipitor", "offline": True, "min_reports": number} for number in (1, 2, 3, 1)]
        assert [client.post("/api/runs", json=body).status_code for body in asked] == [202, 202, 429, 202]
        assert sample(client, "labelgap_runs_queued") == sample(client, "labelgap_runs_going") == 2
