import json

from labelgap.core.document import Kind
from labelgap.core.settings import load_settings
from labelgap.run.workspace import Workspace
from tests.product import by_effect, find, labelgap

THREAD = {
    "title": "Lipitor questions",
    "date": "2024-03-01",
    "text": "I start next week. How did you all get on?",
    "comments": [
        {"date": "2024-03-02", "text": "It gave me terrible hiccups within days."},
        {
            "date": "2024-03-03",
            "body": "No trouble at all.",
            "replies": [{"date": "2024-03-04", "text": "Lucky you. This drug caused hiccups for me."}],
        },
    ],
}


def test_each_comment_of_a_json_thread_is_a_post_with_its_own_date(tmp_path):
    (file := tmp_path / "threads.jsonl").write_text(json.dumps(THREAD))
    assert labelgap("import", "documents", file, "--json").json["added"] == 4
    stored = Workspace(load_settings()).store.documents
    posts = sorted(stored.get([key for key, *_ in stored.scan()]).values(), key=lambda post: post.date)
    assert [(post.date.day, post.text) for post in posts] == [
        (1, "Lipitor questions\nI start next week. How did you all get on?"),
        (2, "It gave me terrible hiccups within days."),
        (3, "No trouble at all."),
        (4, "Lucky you. This drug caused hiccups for me."),
    ]
    assert {(post.kind, post.title) for post in posts} == {(Kind.POST, "Lipitor questions")}
    assert by_effect(find("--offline"))["hiccups"]["reports"] == 2
    assert labelgap("import", "documents", file, "--json").json["added"] == 0
