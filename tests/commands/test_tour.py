"""A first hour with a real server. scripts/check-install also runs it at the oldest and newest libraries."""

import html
import io
import re
import sys

from tests.processes import server
from tests.product import find, labelgap, stock

PASSWORD = "a long enough password"


def test_signing_in_and_following_every_link(tmp_path, monkeypatch):
    stock(tmp_path)
    assert find("--offline")["findings"][0]["effect"] == "hair loss"
    monkeypatch.setattr(sys, "stdin", io.StringIO(PASSWORD))
    assert labelgap("user", "add", "pharmacy").code == 0
    monkeypatch.setenv("LABELGAP_OFFLINE", "true")
    with server(tmp_path / "log") as client:
        assert client.post("/sign-in", data={"name": "pharmacy", "password": PASSWORD}).status_code == 303
        waiting, texts = {"/", "/metrics", "/openapi.json"}, {}
        while waiting:
            path = waiting.pop()
            reply = client.get(path, follow_redirects=True)
            # A drug of the same class that was never searched has no page yet, and offers the search.
            unsearched = reply.status_code == 404 and "has not been searched for yet" in reply.text
            assert reply.status_code == 200 or unsearched, path
            texts[path] = reply.text
            links = re.findall(r'(?:href|src)="(/[^"#]*)', reply.text)
            waiting |= set(map(html.unescape, links)) - texts.keys()
    assert any("made my" in text and "fall out" in text for text in texts.values())
    assert not (tmp_path / "home" / "errors").exists()
