"""One rule says what is ranked, in the run itself and after a reviewer's correction."""

from tests.product import by_effect, find, import_rows, serving

OPENINGS = ("Day two.", "Awful.", "Day five.")


def test_a_correction_ranks_a_doubtful_effect_only_when_it_vouches_for_a_report(tmp_path):
    said = ("It gave me a darker color urine.", "It gave me hiccups.")
    import_rows(tmp_path, [f"{opening} {text}" for text in said for opening in OPENINGS])
    import_rows(tmp_path, [f"Bottle {number} is empty." for number in range(400)])
    report = find("--offline", "--set-aside")
    [held] = [entry for entry in report["set_aside"] if entry["effect"] == "urine discoloration"]
    assert (held["reason"], held["documents"]) == ("below the floor", 3)
    first, second, _ = (evidence["document"] for evidence in held["evidence"])
    with serving() as client:

        def decide(**asked):
            assert client.post("/api/drugs/Lipitor/decisions", json=asked).status_code == 201
            return {effect: finding["reports"] for effect, finding in by_effect(find("--offline")).items()}

        assert decide(subject="page", document=first, choice="not relevant") == {"hiccups": 3}
        right = decide(subject="passage", effect_id=held["effect_id"], document=second, choice="right")
    assert right == {"hiccups": 3, "urine discoloration": 2}
