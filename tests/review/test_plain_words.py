"""No page tells its reader to run a command, or shows a database key, however badly things went."""

import re
from urllib.parse import urljoin

import pytest
from selectolax.lexbor import LexborHTMLParser

from labelgap.core.user import Access
from labelgap.review.results import ResultRepository
from labelgap.web.advice import plainly
from tests.product import find, import_rows, label_file, labelgap, serving
from tests.review.test_roles import bearer

HTML = {"Accept": "text/html"}
COMMANDS = (
    r"`|labelgap(-train)? (find|import|update|screen|web|watch|doctor|user|label)\b|\s--\w|LABELGAP_|\.md\b"
)
KEYS = r"\b[0-9a-f]{16,}\b|\b(row|url|hash|pmid|doi|words):\S|\b[a-z]+_[a-z]+\b|\b(query|body|path)\.\w|\{\""
WITHIN = re.compile(r"/(drugs|runs|document)\b(?!.*(export|dossier))")


def crawl(client, starts):
    """The text of these pages, and of one page of each further kind that they lead to."""
    waiting, kinds = list(starts), set()
    while waiting:
        reply = client.get(path := waiting.pop(), headers=HTML, follow_redirects=True)
        assert reply.headers["content-type"].startswith("text/html"), path
        tree = LexborHTMLParser(reply.text)
        yield path, tree.body.text(separator=" ")
        for link in tree.css("main a[href]"):
            address = urljoin(path, link.attributes["href"])
            if WITHIN.match(address) and (kind := re.sub(r"(?<!reason)=[^&]*", "", address)) not in kinds:
                kinds.add(kind)
                waiting.append(address)


def faults(pages):
    return [
        (path, found[0])
        for path, text in pages
        if (found := re.search(f".{{0,30}}({COMMANDS}|{KEYS}).{{0,30}}", text))
    ]


def test_pages_in_their_unhappy_states(stage, tmp_path):
    import_rows(tmp_path, ["It gave me a rash.", "Awful rash from this.", "Fine."], drug="Prilosec")
    import_rows(tmp_path, [{"text": "It made my skin itch.", "drug": "Lipitor Intravenous"}])
    reports = [find("--offline", drug=drug) for drug in ("Prilosec", "Zoloft")] + [
        find("--label", label_file(tmp_path))
    ]
    assert labelgap("find", "Ambien").code == 1
    said = " ".join(note for report in reports for note in report["notes"])
    assert "--label" in said and "`labelgap import documents`" in said
    document = reports[0]["passages"][0]["document"]
    with serving() as client:
        asked = {"subject": "page", "document": document, "choice": "not relevant"}
        client.post("/api/drugs/Prilosec/decisions", json=asked).raise_for_status()
        failed = client.post("/runs", data={"drug": "Ambien"}).headers["location"]
        client.get("/api/drugs/Ambien/unrecognized")
        missing = [
            "/drugs/Liptior",
            "/drugs/Nexium",
            "/drugs/Zoloft/findings/words:x",
            "/document",
            "/nowhere",
        ]
        mistyped = [
            "/search?drug=Qwxz",
            "/drugs/Lipitor?page=x",
            f"/drugs/Lipitor?q={'x' * 201}",
            f"/drugs/Lipitor?run={'0' * 32}",
            "/runs",
            "/runs/x",
        ]
        found = [f"/drugs/{report['drug']['name']}?run={report['run']}" for report in reports]
        pages = dict(crawl(client, ["/", failed, *found, *missing, *mistyped]))
    assert len(pages) > 40 and "The search failed" in pages[failed] and "Upload the label" in pages[found[0]]
    assert all("mistyped" in pages[path] for path in mistyped[1:3])
    assert faults(pages.items()) == []


def test_refusals_and_crashes_are_pages_too(stage, monkeypatch):
    reader = HTML | bearer(stage, Access.READER)
    monkeypatch.setattr(ResultRepository, "latest", lambda *_: 1 / 0)
    with serving() as client:
        replies = [
            client.post("/runs", data={"drug": "Lipitor"}, headers=reader),
            client.post("/runs", headers=reader | {"Sec-Fetch-Site": "cross-site"}),
            client.get("/drugs/Lipitor", headers=reader),
        ]
    assert [reply.status_code for reply in replies] == [403, 403, 500]
    texts = [LexborHTMLParser(reply.text).css_first("main .card").text() for reply in replies]
    assert faults(enumerate(texts)) == []


def test_a_script_gets_plain_words_and_a_program_the_field(client):
    path, asked = "/api/drugs/Lipitor/decisions", {"subject": "missed", "document": "a"}
    assert client.post(path, json=asked).json()["detail"] == "body.missed.words: Field required."
    plain = client.post(path, json=asked, headers={"X-Labelgap-Page": "1"})
    assert plain.json()["detail"] == "The words must be filled in."


@pytest.mark.parametrize(
    ("message", "words", "link"),
    [
        (
            "No drug is called '--x'. Did you mean: A; B?",
            "No drug is called '--x'. Did you mean: A; B?",
            None,
        ),
        ("No label. Save it and pass it with --label.", "No label.", "/upload"),
        (
            'None. Then `labelgap find "St. John: wort" --label FILE` (see docs/finding.md).',
            "None.",
            "/upload",
        ),
        ("Only papers. `labelgap web` sets it up. Try later.", "Only papers. Try later.", "/#engines"),
        (
            "refused the key; check LABELGAP_BRAVE_KEY",
            "refused the key. Whoever runs this server can put this right.",
            None,
        ),
    ],
)
def test_a_message_loses_only_the_clause_with_the_command(message, words, link):
    plain = plainly(message)
    assert (plain.words, plain.link and plain.link.path) == (words, link)
