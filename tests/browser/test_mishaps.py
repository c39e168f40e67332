"""What a reviewer sees after a slip, or when a server or a service does not answer."""

import pytest

from labelgap.findings.request import RunRequest
from labelgap.store import runs
from tests.browser.test_workbench import HAIR_LOSS, told
from tests.label_servers import FdaLists
from tests.product import serving
from tests.review.staged import DRUG, Stage


@pytest.fixture
def stage(client, tmp_path):
    stage = Stage(tmp_path)
    stage.run()
    return stage


def test_back_returns_to_a_misspelt_search(page):
    page.goto("/")
    page.keyboard.type("Fictivez\n")
    page.get_by_role("button", name="Fictivex").click()
    page.wait_for_url("**/drugs/Fictivex")
    page.go_back()
    assert "No drug is called 'Fictivez'" in page.get_by_role("alert").inner_text()


def test_the_progress_page_always_shows_a_step_and_tells_when_the_server_is_gone(page, stage, monkeypatch):
    monkeypatch.setattr(runs, "LEASE_SECONDS", 600)
    run, _ = stage.store.runs.start_or_join(DRUG, RunRequest(drug="Lipitor").model_dump_json(), "going")
    stage.store.runs.renew(run, {"reading": (9, 9)})
    page.goto(f"/runs/{run}")
    assert page.inner_text("#run .busy") == "Preparing the next step"
    page.context.set_offline(True)
    page.get_by_text("The server is not answering").wait_for()
    page.context.set_offline(False)
    page.get_by_text("The server is not answering").wait_for(state="hidden")


def test_a_lost_connection_is_told_in_plain_words(page, stage):
    page.goto(HAIR_LOSS)
    page.route(f"**{HAIR_LOSS}", lambda route: route.abort())
    page.keyboard.type("jr")
    told(page, "Saved: Passage on hair loss: right. The server is not answering")
    page.goto("/drugs/Lipitor")
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("acne")
    told(page, "The server is not answering")


def test_a_tablet_shows_every_tab_and_decision_and_a_merge_hides_none(page, client, stage):
    decisions = "/api/drugs/Lipitor/decisions"
    client.post(decisions, json={"subject": "finding", "effect_id": "acne", "choice": "confirmed"})
    client.post(decisions, json={"subject": "merge", "effect_id": "acne", "target": "hair loss"})
    client.post(decisions, json={"subject": "finding", "effect_id": "hair-loss", "choice": "already known"})
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto("/drugs/Lipitor?decision=confirmed")
    assert page.locator(".ranked td:last-child .badge").all_inner_texts() == [
        "Already known",
        "Confirmed as acne",
    ]
    assert page.get_by_role("columnheader", name="PRR").is_visible()
    for part in ("#findings .card", "#tabs"):
        assert page.locator(part).evaluate("part => part.scrollWidth <= part.clientWidth"), part
    page.goto(HAIR_LOSS)
    assert page.locator(".decide").bounding_box()["height"] < 80


def test_a_watched_drug_that_was_never_searched_offers_a_search(page, client):
    client.post("/api/watch", json={"drug": "Prilosec"}).raise_for_status()
    page.goto("/drugs/Prilosec")
    page.get_by_text("It has not been searched for yet").wait_for()
    page.get_by_role("main").get_by_role("button", name="Search").click()
    page.get_by_role("heading", name="No document names Prilosec").wait_for()


def test_the_help_has_a_line_for_every_key(page, stage):
    used = set()
    for path in ("/drugs/Lipitor", "/drugs/Lipitor/passages", HAIR_LOSS):
        page.goto(path)
        used.update(page.locator("[data-key]").evaluate_all("all => all.map(each => each.dataset.key)"))
    page.keyboard.press("?")
    arrows = {"←": "arrowleft", "→": "arrowright"}
    explained = {arrows.get(key, key.lower()) for key in page.locator("#keys kbd").all_inner_texts()}
    assert "e" in used and {key.lower() for key in used} <= explained
    assert page.locator("#keys dt:has-text('E') + dd").first.inner_text() == "Wrong effect"


def test_a_double_tap_does_not_decide_the_next_finding(page, stage):
    # Both taps fall within one moment, however slowly the next page loads.
    page.clock.set_fixed_time(1_700_000_000)
    page.goto(HAIR_LOSS)
    with page.expect_navigation():
        page.locator("#choice-1").click()
    page.locator("#choice-1").click()
    page.locator("#passage-1-r").click()
    told(page, ": right")
    assert [decision.choice for decision in stage.now.history] == ["confirmed", "right"]


class TestWhileTheDrugListsHang:
    @pytest.fixture
    def client(self, monkeypatch):
        with FdaLists() as fda:
            fda.use(monkeypatch)
            fda.routes = dict.fromkeys(fda.routes, fda.hang)
            with serving() as client:
                yield client
                fda.__exit__()

    def test_the_wait_is_explained_and_can_be_cancelled(self, page, client):
        page.goto("/")
        page.keyboard.type("Lipitor\n")
        page.get_by_role("heading", name="Getting ready to search").wait_for()
        with page.expect_event("requestfailed", lambda request: request.url.endswith("/prepare")):
            page.get_by_role("button", name="Cancel").click()
        assert page.input_value("#drug") == "Lipitor"
        assert client.get("/api/drugs").json()["recent"] == []
