"""Finding an effect wherever it is, and seeing what a judgement added."""

import pytest

from tests.browser.test_workbench import press_to_leave, serious_violations, told
from tests.review.staged import TEXTS, Stage

DRUG = "/drugs/Lipitor"
MORE = {
    "h": "So [worn out|fatigue] these days.",
    "i": "Always [sleepy and spent|fatigue].",
    "j": "😀😀😀😀😀😀😀😀 A rash, no, a rash on my arm. And I had hiccups.",
}


@pytest.fixture
def stage(client, tmp_path):
    return Stage(tmp_path)


def decide(client, subject, **asked):
    client.post(f"/api{DRUG}/decisions", json={"subject": subject, **asked}).raise_for_status()


def rows(page, table):
    return [" ".join(row.split()) for row in page.locator(f"{table} tbody tr").all_inner_texts()]


def tab(page, name):
    return page.locator("#tabs a", has_text=name).locator("span").inner_text()


def test_one_box_finds_an_effect_in_any_wording_and_says_where(page, client, stage):
    stage.run(TEXTS | MORE | {"k": "Awful [gout|gout].", "l": "I [threw up|vomiting]."}, rejected=["k"])
    decide(client, "verdict", effect_id="fatigue", choice="listed")
    page.goto(DRUG)
    page.keyboard.press("/")
    page.keyboard.insert_text("alopecia")
    page.get_by_text("“alopecia” is taken to mean hair loss.").wait_for()
    assert page.locator(".ranked tbody th a").all_inner_texts() == ["Hair loss"]
    for typed, where in {
        "tired": "Fatigue Listed on the label 2 reports",
        "ringing in my ea": "Tinnitus Set aside: too few reports to rank 1 report",
        "myalgia": "Muscle pain No text that was read counts as a report of it. Listed",
        "emesis": "Vomiting Listed on the label 1 report",
        "gout": "Gout Set aside: rejected document 1 document",
    }.items():
        page.get_by_role("searchbox").fill(typed)
        page.locator("#elsewhere th", has_text=where.split()[0]).first.wait_for()
        assert where in rows(page, "#elsewhere")
    assert serious_violations(page) == []
    page.get_by_role("link", name="Gout").click()
    page.locator(".fold", has_text="Awful gout.").wait_for()


def test_single_reports_are_decided_like_findings(page, stage):
    stage.run(TEXTS | MORE)
    stage.reviewer().mark_missed("j", "hiccups")
    stage.reviewer().mark_missed("j", "rash")
    page.goto(DRUG)
    page.get_by_role("link", name="Single reports 2").click()
    page.locator(".said mark.effect", has_text="hiccups").wait_for()
    page.get_by_role("link", name="Review 2 open reports").click()
    page.get_by_text("Single report 1 of 2").wait_for()
    page.wait_for_load_state()
    first = page.inner_text("h1")
    press_to_leave(page, "1")
    page.get_by_text("Single report 2 of 2").wait_for()
    page.goto(f"{DRUG}?decision=confirmed")
    assert page.locator(".ranked tbody th a").all_inner_texts() == [first]


def test_every_kept_and_rejected_page_can_be_paged_through(page, stage):
    texts = {f"{kind}{number}": f"Text {kind} {number}." for kind in ("kept", "not") for number in range(21)}
    stage.run(texts, rejected=[key for key in texts if key.startswith("not")])
    for path, last in (("passages", "Text kept 20."), ("rejected", "Text not 20.")):
        page.goto(f"{DRUG}/{path}")
        page.get_by_role("link", name="Next").click()
        page.get_by_text("Page 2 of 2").wait_for()
        assert page.locator(".passage blockquote").all_inner_texts() == [last]


def test_a_page_that_is_brought_back_shows_what_it_added(page, stage):
    stage.run(rejected=["a", "e"])
    page.goto(f"{DRUG}/rejected")
    assert [tab(page, name) for name in ("Findings", "Passages", "Rejected")] == ["2", "5", "2"]
    page.keyboard.type("jr")
    told(page, "It now counts for")
    assert "hair loss (3 reports)" in page.inner_text("#toast")
    assert [tab(page, name) for name in ("Findings", "Passages", "Rejected")] == ["3", "6", "1"]
    assert "6 relevant of 7" in page.inner_text("#source-counts")
    assert sorted(page.locator("#passage-1 .counts-for a").all_inner_texts()) == ["acne", "hair loss"]
    page.goto(f"{DRUG}/history")
    assert "Page marked relevant “Lipitor made my hair fall out" in rows(page, ".log")[0]


def test_selected_words_become_a_report(page, stage):
    stage.run(TEXTS | MORE, rejected=["j"])
    page.goto(f"{DRUG}/rejected")
    page.keyboard.type("jr")
    told(page, "No effect was found in it")
    page.keyboard.press("a")
    # The first "rash". Offsets that counted each emoji twice would be nearer to the second.
    page.locator("#missed-text").evaluate(
        """({ firstChild: text }) => {
            const start = text.data.indexOf("rash");
            getSelection().setBaseAndExtent(text, start, text, start + 4);
        }"""
    )
    page.wait_for_function("() => document.querySelector('[name=words]').value === 'rash'")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Add the report").click()
    told(page, "It now counts for rash (1 report)")
    assert stage.now.history[-1].start == MORE["j"].index("rash")
    page.get_by_role("link", name="rash", exact=True).click()
    page.get_by_text("Missed at first, and added by").wait_for()


def test_a_passage_that_was_set_aside_can_be_counted(page, stage):
    stage.run(rejected=["c"])
    page.goto(f"{DRUG}/set-aside?reason=rejected+document")
    page.get_by_role("button", name="Count it as a report").click()
    page.get_by_role("button", name="Add the report").click()
    told(page, "hair loss (3 reports)")
    assert page.locator(".fold .counts-for a").all_inner_texts() == ["hair loss"]
