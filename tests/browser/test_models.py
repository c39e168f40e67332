"""The Models page in Chromium."""

from tests.browser.test_workbench import serious_violations, told
from tests.nightly.homes import OPEN, Home, night
from tests.product import find


def test_each_doubt_is_judged_for_its_own_drug(page):
    home = Home()
    home.review()
    for drug in (OPEN, "metformin"):
        home.add("Hm, maybe a little tired.", drug)
        find("--offline", drug=drug)
    night()
    page.goto("/models")
    for drug in (OPEN, "metformin"):
        card = page.locator("article", has_text="Hm, maybe", has=page.get_by_role("link", name=drug))
        card.get_by_role("button", name="Not relevant").click()
        card.locator("[aria-pressed=true]").wait_for()
        told(page, "not relevant")
        assert home.store.decisions.history(drug)[-1].document == f"hash:{drug}:Hm, maybe a little tired."
    assert page.locator(".figures circle").count() == 2
    assert serious_violations(page) == []
