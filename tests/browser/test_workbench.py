"""The workbench in Chromium."""

import csv

from labelgap.ingest import documents as importing
from tests.faers.cases import quarter, some_cases
from tests.product import find, label_file, labelgap
from tests.review.staged import TEXTS, Stage

HAIR_LOSS = "/drugs/Lipitor/findings/hair-loss"


def tab_to(page, words):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent").strip() == words:
            return
    raise AssertionError(f"The keyboard cannot reach {words!r}.")


def press_to_leave(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def told(page, words):
    page.locator("#toast.shown", has_text=words).wait_for()


def serious_violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(page.url, each["id"], each["nodes"][0]["html"]) for each in serious]


def test_from_a_search_to_a_decision_to_an_export_by_keyboard_alone(page):
    page.goto("/")
    page.keyboard.type("ficti")
    page.get_by_role("option", name="Fictivex").wait_for()
    page.keyboard.press("ArrowDown")
    # Choosing a name does not search yet, since a side effect or another drug may follow.
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.wait_for_url("**/drugs/Fictivex")
    press_to_leave(page, "Enter")
    first = page.inner_text("h1").lower()
    page.keyboard.type("n=Seen in 2 of our patients\n")
    press_to_leave(page, "1")
    second = page.inner_text("h1").lower()
    press_to_leave(page, "2")
    press_to_leave(page, "z")
    assert page.inner_text("h1").lower() == second != first
    press_to_leave(page, "4")
    press_to_leave(page, "b")
    tab_to(page, "Export")
    page.keyboard.press("Enter")
    tab_to(page, "Findings as CSV")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [{name.lower(): value for name, value in row.items()} for row in csv.DictReader(file)]
    decided = {row["effect"]: (row["decision"], row["note"]) for row in rows if row["decision"]}
    assert decided == {first: ("confirmed", "'=Seen in 2 of our patients"), second: ("monitor", "")}


def test_a_first_finding_is_judged_three_clicks_from_the_search_box(page):
    page.goto("/")
    page.keyboard.type("ficti")
    page.get_by_role("option", name="Fictivex").click()
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Review").click()
    page.wait_for_load_state()
    place = page.get_by_role("button", name="Confirmed").bounding_box()
    page.get_by_role("button", name="Confirmed").click()
    told(page, "confirmed")
    assert page.get_by_role("button", name="Confirmed").bounding_box() == place


def test_passages_are_corrected_and_findings_merged_in_place(page, tmp_path):
    Stage(tmp_path).run(TEXTS | {"a": "<script>alert(1)</script> " + TEXTS["a"]}, url="javascript:alert(1)")
    page.goto(HAIR_LOSS)
    assert page.inner_text("#passage-1 blockquote").startswith("<script>alert(1)</script>")
    place = page.locator("#passage-2-o").bounding_box()
    page.keyboard.type("jo")
    told(page, "other drug")
    assert page.inner_text("#reports") == "2 independent reports"
    assert page.locator("#passage-2-o").bounding_box() == place
    page.keyboard.press("z")
    told(page, "Undid")
    assert page.inner_text("#reports") == "3 independent reports"
    page.keyboard.type("jeqwxz\n")
    page.get_by_role("alert").filter(has_text="not one effect").wait_for()
    page.fill("#correct-target", "tinnitus")
    page.keyboard.press("Enter")
    told(page, "moved from hair loss to tinnitus")
    page.keyboard.type("macne")
    press_to_leave(page, "Enter")
    assert (page.inner_text("h1"), page.inner_text("#reports")) == ("Acne", "3 independent reports")


def test_filters_watching_and_uploads(page, tmp_path):
    Stage(tmp_path).run()
    page.goto("/drugs/Lipitor")
    page.get_by_role("searchbox").fill("acne")
    page.locator("#count", has_text="1 finding").wait_for()
    assert page.url.endswith("?q=acne")
    page.get_by_role("button", name="Watch").click()
    page.get_by_role("button", name="Stop watching").click()
    told(page, "no longer watched")
    (tmp_path / "mine.csv").write_text("Said,drug\n<b>It</b> gave me a rash.,Lipitor\n")
    page.goto("/upload")
    page.get_by_label("A file of documents").set_input_files(tmp_path / "mine.csv")
    page.get_by_text("Its columns are 'Said', 'drug'").wait_for()
    page.get_by_label("Text column").fill("Said")
    page.keyboard.press("Tab")
    page.get_by_role("cell", name="It gave me a rash.").wait_for()
    page.get_by_role("button", name="Store the documents").click()
    page.get_by_text("Stored 1 document.").wait_for()
    assert serious_violations(page) == []


def test_an_upload_names_unknown_drugs_and_says_what_it_stored_before_failing(page, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_CHARACTERS", 1)
    rows = "drug,date,text\n" + "".join(f"<b>Lipiter,2024-01-31,Row {number}\n" for number in range(6))
    (tmp_path / "mine.csv").write_text(rows + "Lipitor,01/02/2024,The last row\n")
    page.goto("/upload")
    page.get_by_label("A file of documents").set_input_files(tmp_path / "mine.csv")
    page.get_by_role("button", name="Store the documents").click()
    page.get_by_text("Already stored before it stopped: 6 rows.").wait_for()
    page.get_by_text("Columns and dates").click()
    page.get_by_label("Dates").select_option("true")
    page.get_by_role("button", name="Store the documents").click()
    notice = page.get_by_text("Stored 1 document. Already stored: 6.")
    assert "“<b>Lipiter”: 6 rows" in notice.inner_text()


def test_axe_finds_no_serious_violation_and_a_tablet_never_scrolls_sideways(page, client, tmp_path):
    report = Stage(tmp_path).run(rejected=["e"])
    asked = {"subject": "passage", "effect_id": "hair-loss", "document": "a", "choice": "denied"}
    client.post("/api/drugs/Lipitor/decisions", json=asked).raise_for_status()
    tabs = [f"/drugs/Lipitor{tab}" for tab in ("", "/rejected", "/set-aside", "/history", "/dossier")]
    others = ["/", f"/runs/{report.run}x", "/document?key=a&end=9&drug=Lipitor", "/inbox", HAIR_LOSS]
    page.set_viewport_size({"width": 768, "height": 1024})
    found = []
    for path in (*tabs, *others):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            found += serious_violations(page)
    page.keyboard.press("m")
    assert found + serious_violations(page) == []


def test_a_faers_signal_is_decided_on_its_own_tab(page, tmp_path):
    assert labelgap("import", "faers", quarter(tmp_path / "q.zip", some_cases())).code == 0
    find("--label", label_file(tmp_path))
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto("/drugs/Lipitor")
    page.get_by_role("link", name="See 2 FAERS signals").click()
    page.get_by_role("button", name="Decide on hiccups").click()
    page.get_by_role("combobox", name="Decision").select_option("monitor")
    page.get_by_label("Why").fill("<b>Ask the ward")
    page.keyboard.press("Enter")
    told(page, "FAERS signal hiccups: monitor")
    assert "<b>Ask the ward" in page.get_by_role("row", name="Hiccups").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert serious_violations(page) == []


def test_a_typed_note_lasts_while_a_stored_copy_is_read(page, tmp_path):
    Stage(tmp_path).run()
    page.goto(HAIR_LOSS)
    page.fill("#note", "Ask the ward.")
    page.get_by_role("link", name="Stored copy").first.click()
    page.wait_for_url("**/document?*")
    page.goto(HAIR_LOSS)
    assert page.input_value("#note") == "Ask the ward."
    press_to_leave(page, "1")
    page.goto(HAIR_LOSS)
    assert page.input_value("#note") == ""


def test_a_double_click_decides_once(page, tmp_path):
    stage = Stage(tmp_path)
    stage.run()
    page.goto(HAIR_LOSS)
    page.locator("#passage-1-d").dblclick()
    told(page, "not counted")
    with page.expect_navigation():
        page.locator("#choice-1").click()
    # The second half of a slow double click arrives on the next finding's page.
    page.locator("#choice-1").dispatch_event("click", {"detail": 2})
    page.locator("#passage-1-r").click()
    told(page, ": right")
    assert [decision.choice for decision in stage.now.history] == ["denied", "confirmed", "right"]


def test_a_lost_reply_is_not_called_unchanged(page, tmp_path):
    stage = Stage(tmp_path)
    stage.run()
    page.goto(HAIR_LOSS)
    page.route("**/decisions", lambda route: (route.fetch(), route.abort()))
    page.keyboard.press("1")
    told(page, "may or may not have been saved")
    assert len(stage.now.history) == 1
