import os
import shutil
from importlib.util import find_spec

import pytest

from labelgap.ingest.sample import sample_workspace
from tests.product import serving
from tests.resources import shared_resources  # noqa: F401

PATIENCE_MILLISECONDS = 60_000


def needs(found, what):
    """Without a tool its tests are skipped, except in CI, where that would hide them."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def extra():
    modules = ("playwright", "axe_playwright_python", "schemathesis")
    needs(all(map(find_spec, modules)), "the browser extra: pip install '.[browser]'")


@pytest.fixture(scope="module")
def browser(extra):
    chromium = needs(shutil.which("chromium"), "Chromium on the PATH: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def client(tmp_path, monkeypatch):
    """Of a server on the demonstration's sample. It is offline, so no request can make it fetch a page."""
    monkeypatch.setenv("LABELGAP_OFFLINE", "true")
    sample_workspace(tmp_path / "home")
    with serving() as client:
        yield client


@pytest.fixture
def page(browser, client):
    """Fails the test on a script error, a breach of the content policy or a request to another host."""
    address, faults = str(client.base_url), []
    with browser.new_context(base_url=address) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        yield page
    assert faults == []
