"""A run keeps every passage, shows callers the first few, and forgets them with their documents."""

import json

from tests.product import find, import_rows, labelgap, serving

TEXTS = [f"No headaches at all in {days} days." for days in range(2, 27)]


def test_all_that_was_rejected_or_set_aside_can_be_read_until_it_is_erased(tmp_path, stage):
    import_rows(tmp_path, TEXTS, drug="Prilosec")
    report = find("--offline", drug="Prilosec")
    assert len(report["rejected"]) == 20 and not any(entry["further"] for entry in report["set_aside"])
    with serving() as client:

        def passages(tab):
            pages = (client.get(f"/api/drugs/Prilosec/{tab}page={page}").json() for page in (1, 2))
            found = [page["passages"] for page in pages]
            each = (one for page in found for one in (page[0] if "aside" in tab else page))
            return list({one["excerpt"]["document"]: one["excerpt"] for one in each}.values())

        assert sorted(excerpt["passage"] for excerpt in passages("rejected?")) == sorted(TEXTS)
        # Such a text can be read as a denial or as a cure. Either way it is set aside, and can be read.
        reasons = {entry["reason"]: entry["documents"] for entry in report["set_aside"]}
        assert reasons["negated"] > 20
        shown = [
            each for reason in reasons for each in passages(f"set-aside?reason={reason}&effect=headache&")
        ]
        assert sorted(excerpt["passage"] for excerpt in shown) == sorted(TEXTS)
    assert shown[-1]["passage"][shown[-1]["start"] : shown[-1]["end"]] == "headaches"
    assert labelgap("forget", "post", shown[-1]["document"]).code == 0
    assert shown[-1]["document"] not in json.dumps(stage.store.runs.report(report["run"]))
