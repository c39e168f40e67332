"""What the inbox says of a changed label."""

from dataclasses import replace

from tests.product import LABEL, label_file, labelgap
from tests.watch.test_watch import inbox, news, watching  # noqa: F401

GRAVIS = f"{LABEL.reactions} Myasthenia gravis has occurred."


def arrives(tmp_path, **changes):
    labelgap("import", "labels", label_file(tmp_path, replace(LABEL, **changes)))


def test_an_added_effect_is_named_though_nobody_reported_it(watching, tmp_path):  # noqa: F811
    arrives(tmp_path, reactions=GRAVIS, version=2)
    news()
    (entry,) = inbox()
    assert (entry["summary"], entry["serious"]) == ("Added: myasthenia gravis. Replaces version 1.", True)
    assert entry["effects"] == {
        "old": 1,
        "new": 2,
        "added": ["myasthenia gravis"],
        "moved": [],
        "removed": [],
    }


def test_another_makers_label_is_news_only_if_it_adds_an_effect(watching, tmp_path):  # noqa: F811
    arrives(tmp_path, maker="Copier", category="ANDA", reactions=f"{LABEL.reactions} Swallow whole.")
    assert news() == []
    arrives(tmp_path, maker="Bygone", category="ANDA", reactions="Gout was reported.", date="20100101")
    assert news() == []
    arrives(tmp_path, maker="Generica", category="ANDA", reactions=GRAVIS)
    ((_, title),) = news()
    assert "Generica" in title and "Added: myasthenia gravis." in inbox()[0]["summary"]
    arrives(tmp_path, maker="Follower", category="ANDA", reactions=f"{GRAVIS} Never crush tablets.")
    assert news() == []


def test_no_changed_effect_is_told_from_no_comparison(watching, tmp_path):  # noqa: F811
    arrives(tmp_path, warnings=f"{LABEL.warnings} Swallow whole.", version=2)
    news()
    arrives(tmp_path, reactions=GRAVIS, version=3)
    labelgap("label", "remove", 2)
    news()
    later, earlier = (entry["summary"] for entry in inbox())
    assert earlier.endswith("Changed: warnings and precautions. No effect was added, moved or removed.")
    assert later.endswith("The effects could not be compared.")
