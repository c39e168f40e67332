"""Reading, searching and comparing labels in a real browser."""

from dataclasses import replace

from tests.browser.test_workbench import serious_violations
from tests.product import LABEL, label_file, labelgap

NEWER = replace(LABEL, reactions=f"{LABEL.reactions} <b>Alopecia</b> occurred.", version=2, date="20260601")


def test_a_label_is_searched_and_compared_with_a_file_and_with_another(page, tmp_path):
    labelgap("import", "labels", label_file(tmp_path))
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto("/labels")
    page.get_by_role("link", name="Atorvastatin").click()
    page.set_input_files("[type=file]", {"name": "x.xml", "mimeType": "text/xml", "buffer": b"<x>"})
    page.get_by_role("button", name="Compare with the file").click()
    page.get_by_role("alert").get_by_text("x.xml").wait_for()
    page.set_input_files("[type=file]", label_file(tmp_path, NEWER))
    page.get_by_role("button", name="Compare with the file").click()
    assert "<b>Alopecia</b>" in page.locator("#added").inner_text()
    found = serious_violations(page)

    labelgap("import", "labels", label_file(tmp_path, NEWER))
    page.reload()
    page.get_by_role("button", name="Compare", exact=True).click()
    page.locator("#added").get_by_role("link", name="ADVERSE REACTIONS").click()
    assert "Alopecia" in page.locator("mark:target").inner_text()
    page.get_by_label("Search this label").fill("aching muscles")
    page.keyboard.press("Enter")
    page.wait_for_url("**#hit-0")
    assert page.locator("mark:target").inner_text() == "Myalgia"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert found + serious_violations(page) == []
