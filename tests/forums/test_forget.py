import pytest

from labelgap.core.document import Kind
from labelgap.core.settings import load_settings
from labelgap.review.results import ResultRepository
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from labelgap.store.backgrounds import EffectCounts
from tests.forum_servers import Forum
from tests.product import by_effect, find, import_rows, label_file, labelgap

SECRET = "Lipitor gave me hair loss and a zigzagging rash while I was staying in Quibbleton."
TITLE = "Lipitor, anyone?"


@pytest.fixture
def forum(tmp_path):
    with Forum("phpbb") as forum:
        forum.post(TITLE, "I have had terrible hair loss since I started this drug.", "Ash")
        forum.post(TITLE, SECRET, "Birch")
        forum.post(TITLE, "The only side effect I get from it is hair loss.", "Cedar")
        labelgap("import", "labels", label_file(tmp_path))
        labelgap("crawl", forum.start)
        yield forum


def forget(*args):
    return labelgap("forget", *args, "--json").json


def home_bytes():
    return b"".join(file.read_bytes() for file in load_settings().home.glob("labelgap.db*")).lower()


def test_a_forgotten_post_leaves_no_trace_even_in_an_open_process(forum, stored):
    assert by_effect(find("--offline", "--min-reports", 1))["hair loss"]["reports"] == 3
    results = ResultRepository(Runner(Workspace(load_settings())))
    assert results.latest("atorvastatin").report.findings[0].reports == 3
    key = stored()[1].key.encode()
    assert all(trace in home_bytes() for trace in (b"quibbleton", b"zigzagging", key))

    assert forget("post", f"{forum.url}/topic/1#p2") == {"documents": 1, "runs": 1, "overwritten": True}
    assert not any(trace in home_bytes() for trace in (b"quibbleton", b"zigzagging", key))
    assert [(f.effect, f.reports) for f in results.latest("atorvastatin").report.findings] == [
        ("hair loss", 2)
    ]
    assert find("--offline", "--min-reports", 1)["documents"]["found"] == 2


def test_a_forgotten_post_returns_by_no_way_in(forum, stored, tmp_path):
    forget("post", stored()[1].key)
    assert import_rows(tmp_path, [SECRET.upper()])["blocked"] == 1
    forum.messages[1].text = "Edited to say something else about Lipitor."
    assert labelgap("crawl", forum.start, "--full", "--json").json["posts"]["blocked"] == 1
    report = find("--source", "imported", "--url", f"{forum.url}/topic/1")
    assert report["sources"][0]["dropped"]["forgotten"] == 1
    assert len(stored()) == 2


def test_an_author_is_forgotten_on_one_site_or_everywhere(forum, stored, tmp_path):
    import_rows(tmp_path, [{"text": "It made me dizzy.", "author": "Birch"}])
    assert forget("author", "birch", "--dry-run") == {"documents": 2}
    assert forget("author", "birch", "--site", "127.0.0.1")["documents"] == 1
    forum.post(TITLE, "Something new.", "Birch")
    # The thread's page now holds the forgotten post and the new one.
    assert labelgap("crawl", forum.start, "--json").json["posts"]["blocked"] == 2
    assert forget("author", "birch")["documents"] == 1
    assert len(stored()) == 2


def test_a_site_goes_with_its_subdomains_and_nothing_else(stored, tmp_path):
    hosts = ("www.a.invalid", "forum.a.invalid", "nota.invalid")
    import_rows(tmp_path, [{"text": f"Seen on {host}.", "url": f"https://{host}/1"} for host in hosts])
    assert forget("site", "https://www.A.invalid/any")["documents"] == 2
    assert [document.url for document in stored()] == ["https://nota.invalid/1"]
    assert import_rows(tmp_path, [{"text": "New.", "url": "http://x.a.invalid"}])["blocked"] == 1


def test_a_forgotten_site_is_not_crawled_and_its_addresses_go(forum):
    forget("site", "127.0.0.1")
    assert b"/topic/1" not in home_bytes()
    assert "forget site" in labelgap("crawl", forum.start).err


def test_the_drugs_counts_leave_the_background(forum):
    backgrounds = Workspace(load_settings()).store.backgrounds
    backgrounds.extend(
        "basis", {key: {Kind.POST: EffectCounts(3, {"rash": 1})} for key in ["atorvastatin", "sertraline"]}
    )
    forget("author", "Birch")
    assert list(backgrounds.newest("basis").drugs) == ["sertraline"]


def test_nothing_is_erased_under_a_run_in_progress(forum, stored):
    Workspace(load_settings()).store.runs.start_or_join("atorvastatin", "{}", "digest")
    done = labelgap("forget", "author", "Birch")
    assert (done.code, len(stored())) == (1, 3)
    assert "in progress" in done.err


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (("post", "post:nowhere"), "No stored document"),
        (("post", "https://a.invalid/1"), "2 documents share that address"),
        (("author", "anonymous"), "not the name of one writer"),
        (("site", "invalid"), "is not a site"),
    ],
)
def test_an_unclear_request_erases_nothing(stored, tmp_path, args, complaint):
    import_rows(tmp_path, [{"text": text, "url": "https://a.invalid/1"} for text in ("One.", "Two.")])
    done = labelgap("forget", *args)
    assert (done.code, len(stored())) == (2, 2)
    assert complaint in done.err
