"""A pharmacist's questions, without the terminal."""

from tests.asking.home import fill_home
from tests.browser.test_workbench import serious_violations


def test_from_a_pasted_list_to_a_class_to_a_formularys_spreadsheet(page, tmp_path):
    fill_home(tmp_path)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/")
    page.evaluate("navigator.clipboard.writeText('1. Lipitor 20 mg\\n2. lisinopril 10 mg daily\\n')")
    page.keyboard.press("Control+V")
    page.keyboard.type(", zoco")
    page.get_by_role("option", name="Zocor").click()
    page.get_by_label("Side effect").fill("cough")
    page.get_by_role("button", name="Search").click()
    page.locator(".suspects").wait_for()
    assert page.locator(".suspects tbody th a").all_inner_texts() == ["Lisinopril", "Zocor", "Lipitor"]
    violations = serious_violations(page)

    page.get_by_role("link", name="Zocor").click()
    page.get_by_role("heading", name="Postmarketing").wait_for()
    violations += serious_violations(page)

    page.get_by_role("link", name="Ask", exact=True).click()
    (tmp_path / "formulary.csv").write_text("Drug,Tier\nstatins,1\n")
    page.locator("#formulary [type=file]").set_input_files(tmp_path / "formulary.csv")
    page.wait_for_function("() => document.getElementById('formulary-drugs').value")
    page.get_by_role("button", name="Screen").click()
    gap = page.get_by_role("link", name="atorvastatin, hair loss: unlisted, a gap")
    gap.wait_for()
    violations += serious_violations(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Spreadsheet").click()
    assert download.value.suggested_filename.endswith(".xlsx")
    gap.click()
    page.get_by_role("heading", name="3 independent reports").wait_for()
    assert violations == []
