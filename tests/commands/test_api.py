import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.product import find, labelgap, serving, stock

pytestmark = pytest.mark.usefixtures("database")

LIPITOR = "/api/drugs/Lipitor/unrecognized?offline=true"


@pytest.fixture
def client(tmp_path):
    stock(tmp_path)
    with serving() as client:
        yield client


def finished(client, state):
    for _ in range(2_000):
        if state["status"] != "running":
            break
        time.sleep(0.05)
        state = client.get(state["status_url"]).json()
    return state


def test_the_call_gives_what_the_command_prints(client):
    assert client.get(LIPITOR).json() == find("--offline")
    assert client.get(f"{LIPITOR}&all=true").json() == find("--offline", "--all")


def test_callers_at_once_share_one_run(client):
    with ThreadPoolExecutor(5) as pool:
        runs = {reply.json()["run"] for reply in pool.map(client.get, [LIPITOR] * 5)}
    assert len(runs) == 1


def test_a_posted_run_has_a_status_url(client):
    reply = client.post("/api/runs", json={"drug": "atorvastatin", "offline": True})
    assert (reply.status_code, reply.headers["location"]) == (202, reply.json()["status_url"])
    assert finished(client, reply.json())["result"]["findings"][0]["effect"] == "hair loss"
    assert client.get("/api/runs/none").status_code == 404


def test_a_run_that_outlasts_the_wait_gives_202_and_keeps_its_options(tmp_path, monkeypatch):
    stock(tmp_path)
    monkeypatch.setenv("LABELGAP_WAIT_SECONDS", "0")
    with serving() as client:
        reply = client.get(f"{LIPITOR}&all=true")
        assert reply.status_code == 202
        assert finished(client, reply.json())["result"]["findings"][-1]["status"] == "listed"


def test_errors_have_their_statuses(client):
    unknown = client.get("/api/drugs/Liptior/unrecognized?offline=true")
    assert (unknown.status_code, unknown.json()["suggestions"][0]) == (404, "Lipitor")
    assert client.get("/api/drugs/Prilosec/unrecognized").status_code == 502
    assert client.get(f"{LIPITOR}&pages=10000").status_code == 422
    assert client.get(f"/api/drugs/{'a' * 201}/unrecognized").status_code == 422


def test_a_combination_may_be_named_with_a_slash(client):
    reply = client.get("/api/drugs/amlodipine/atorvastatin/unrecognized?offline=true")
    assert reply.json()["drug"]["ingredients"] == ["amlodipine", "atorvastatin"]


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://other.example"}])
def test_another_site_starts_nothing(client, headers):
    assert client.get(LIPITOR, headers=headers).status_code == 403
    assert client.post("/api/runs", json={"drug": "Lipitor"}, headers=headers).status_code == 403


def test_a_foreign_host_header_is_refused(client):
    assert client.get(LIPITOR, headers={"Host": "rebound.example"}).status_code == 400


def test_openapi_describes_the_call(client):
    replies = client.get("/openapi.json").json()["paths"]["/api/drugs/{name}/unrecognized"]["get"][
        "responses"
    ]
    assert {"200", "202", "404", "502"} <= replies.keys()


def test_the_server_will_not_start_beyond_loopback_without_accounts():
    done = labelgap("serve", "--host", "0.0.0.0")
    assert done.code == 2
    assert "account" in done.err


def test_a_forgotten_text_is_gone_from_the_next_answer(client):
    evidence = client.get(LIPITOR).json()["findings"][0]["evidence"][0]
    assert evidence["passage"] in client.get(LIPITOR).text
    assert labelgap("forget", "post", evidence["document"]).code == 0
    assert evidence["passage"] not in client.get(LIPITOR).raise_for_status().text
