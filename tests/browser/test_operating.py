"""The inbox, the uploads, the Models page and the API page in Chromium."""

import re
import shlex

from labelgap.admin import accounts
from labelgap.core.user import Access
from tests.browser.test_workbench import serious_violations, told
from tests.product import find, import_rows, label_file, labelgap, stock
from tests.watch.test_watch import HAIR, TINNITUS, results


def assert_usable_on_a_tablet(page):
    page.set_viewport_size({"width": 768, "height": 1024})
    cut_off = "[...document.querySelectorAll('html, .card')].some(e => e.scrollWidth > e.clientWidth)"
    assert not page.evaluate(cut_off)
    assert serious_violations(page) == []


def assert_fit_for_a_pharmacist(page):
    command = r"labelgap(-train)? (import|watch|nightly|find)|--[a-z]|`"
    assert not re.search(command, page.text_content("main"))
    assert_usable_on_a_tablet(page)


def choose(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("A file of documents").set_input_files(file)


def test_a_check_on_request_fills_the_inbox_and_a_grown_entry_leads_to_its_new_reports(page, tmp_path):
    stock(tmp_path)
    page.goto("/inbox")
    page.get_by_label("Drug to watch").fill("Lipitor")
    page.get_by_role("button", name="Watch", exact=True).click()
    page.get_by_text("Lipitor has not been checked yet").wait_for()
    assert page.get_by_role("link", name="Lipitor").count() == 0
    page.get_by_role("button", name="Check now").click()
    page.get_by_role("heading", name="Nothing new", exact=True).wait_for()
    page.get_by_role("link", name="Lipitor").wait_for()
    import_rows(tmp_path, [*HAIR, *TINNITUS])
    page.get_by_role("button", name="Check now").click()
    page.get_by_role("link", name="Inbox 2 unseen").wait_for()
    assert_fit_for_a_pharmacist(page)
    page.get_by_role("link", name="Read the 3 new reports").click()
    page.get_by_role("link", name="See all reports and decide").wait_for()
    assert sorted(page.locator("blockquote").all_inner_texts()) == sorted(HAIR)
    assert_fit_for_a_pharmacist(page)
    page.get_by_role("button", name="Mark as seen").click()
    page.get_by_role("link", name="Inbox 1 unseen").wait_for()


def test_a_failed_check_is_explained_without_a_command(page):
    labelgap("watch", "add", "Lipitor")
    problem = "No document could be had.\nLoad your own files with `labelgap import documents FILE`."
    results().workspace.store.watches.fail("atorvastatin", problem)
    page.goto("/inbox")
    assert "No document could be had." in page.inner_text("#watched")
    assert_fit_for_a_pharmacist(page)


def test_an_upload_keeps_a_row_with_a_bad_date_and_is_removed_only_after_a_confirmation(
    page, client, tmp_path
):
    stock(tmp_path)
    page.goto("/upload")
    choose(
        page, "<b>ward.csv", f"drug,date,text\nLipitor,last spring,{TINNITUS[0]}\nLipitor,,{TINNITUS[1]}\n"
    )
    page.get_by_role("button", name="Store the documents").click()
    page.get_by_text("Stored 2 documents. Kept without a date: 1.").wait_for()
    assert_fit_for_a_pharmacist(page)
    assert "tinnitus" in str(find("--offline")["findings"])
    page.get_by_role("link", name="Uploaded documents").click()
    row = page.get_by_role("row", name="<b>ward.csv")
    assert re.search(r"2 new documents\s+atorvastatin\s+\w+\s+\d+ \w+ \d{4}", row.inner_text())
    assert_fit_for_a_pharmacist(page)
    row.get_by_role("button").click()
    page.get_by_role("button", name="Keep it").click()
    assert "tinnitus" in client.get("/api/drugs/Lipitor").text
    row.get_by_role("button").click()
    page.get_by_text("This deletes 2 documents").wait_for()
    page.get_by_label("Search again").uncheck()
    page.get_by_role("button", name="Remove", exact=True).click()
    told(page, "1 drug needs a new search")
    row.wait_for(state="detached")
    assert "tinnitus" not in client.get("/api/drugs/Lipitor").text


def test_a_label_in_the_documents_form_is_stored_as_a_label_and_can_be_removed(page, tmp_path):
    store = results().workspace.store
    documents = store.documents.count()
    page.goto("/upload")
    choose(page, "lipitor.xml", label_file(tmp_path).read_text())
    page.get_by_text("This is a label for atorvastatin").wait_for()
    page.locator("#documents").get_by_role("button", name="Store the label").click()
    page.get_by_text("Stored 1 label.").wait_for()
    assert (store.documents.count(), len(store.labels.of("atorvastatin"))) == (documents, 1)
    choose(page, "notes.csv", "text\nIt gave me a rash.")
    page.get_by_role("button", name="Store the documents").wait_for()
    page.get_by_role("link", name="Stored labels").click()
    assert_fit_for_a_pharmacist(page)
    page.get_by_role("row", name="lipitor.xml").get_by_role("button").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    told(page, "Removed the label for atorvastatin.")
    assert store.labels.of("atorvastatin") == []


def test_before_the_first_night_the_models_page_has_two_sentences_and_texts_to_judge(page):
    find(drug="Fictivex")
    page.goto("/models")
    assert page.inner_text("#last-night").count(".") == 2
    assert not re.search("network|tagger|shipped|reader", page.inner_text("main"))
    first = page.locator("article").first
    first.get_by_role("button", name="Not relevant").click()
    first.locator("[aria-pressed=true]").wait_for()
    assert page.locator("article").count() == 11
    page.get_by_text("Details", exact=True).click()
    assert "Blames an effect on the drug" in page.inner_text("#details")
    assert "own-text" not in page.text_content("main")
    assert_fit_for_a_pharmacist(page)


def test_the_api_page_has_a_call_that_works_when_copied_and_adds_the_token_with_accounts(page, client):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/")
    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_role("button", name="Copy").first.click()
    told(page, "Copied.")
    program, url = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert (program, client.get(url).json()["drug"]["name"]) == ("curl", "Lipitor")
    page.locator("summary", has_text="/unrecognized").click()
    page.get_by_role("row", name="min_reports").get_by_text("The fewest independent reports").wait_for()
    assert_usable_on_a_tablet(page)
    store = results().workspace.store
    accounts.add_user(store.accounts, "guest", Access.READER, "a long enough password")
    token = accounts.issue_token(store.accounts, "guest", "test", None)[1]
    page.set_extra_http_headers({"Authorization": f"Bearer {token}"})
    page.reload()
    assert "Authorization: Bearer $TOKEN" in page.locator("pre").first.inner_text()
