import json

from tests.product import label_file, labelgap, stock


def read(tmp_path, *lines):
    path = tmp_path / "documents.jsonl"
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return labelgap("read", path, "--json")


def test_read_gives_one_line_per_input_and_stores_nothing(tmp_path):
    same = {"id": "a", "text": "Lipitor gave me a rash."}
    done = read(tmp_path, same, {"id": 7, "text": ""}, same)
    assert [(line["id"], line["relevant"], len(line["mentions"])) for line in done.lines] == [
        ("a", None, 1),
        (7, None, 0),
        ("a", None, 1),
    ]
    assert not (tmp_path / "home").exists()


def test_offsets_count_the_text_as_given(tmp_path):
    text = "  😀 Tom &amp; İ:\r\nCaduet gave me a rash."
    [line] = read(tmp_path, {"id": "1", "text": text, "query": "Caduet"}).lines
    [drug], [mention] = line["drugs"], line["mentions"]
    assert (text[drug["start"] : drug["end"]], drug["drug"]) == ("Caduet", "amlodipine + atorvastatin")
    assert (text[mention["start"] : mention["end"]], mention["drug"]) == ("rash", drug["drug"])
    assert line["relevant"] is True


def test_html_comes_back_as_the_text_that_was_read(tmp_path):
    html = "<p>Zoloft made me <b>dizzy</b> for a week after I started taking it.</p>"
    [line] = read(tmp_path, {"id": "1", "html": html, "query": "Lipitor"}).lines
    [mention] = line["mentions"]
    assert line["text"][mention["start"] : mention["end"]] == "dizzy"
    assert line["relevant"] is False


def test_an_unknown_drug_is_taken_literally(tmp_path):
    [line] = read(tmp_path, {"id": "1", "text": "It gave me a rash.", "drug": "Zorvatin"}).lines
    assert (line["mentions"][0]["drug"], line["relevant"]) == ("zorvatin", True)


def test_a_bad_line_is_named_and_the_rest_are_read(tmp_path):
    done = read(tmp_path, {"id": "1", "text": "Fine."}, '{"id": "2", "text', {"id": "3", "text": "Fine."})
    assert done.code == 2
    assert "row 2" in done.err
    assert [line["id"] for line in done.lines] == ["1", None, "3"]


def test_check_answers_in_the_order_asked(tmp_path):
    stock(tmp_path)
    done = labelgap(
        "check", "Lipitor", "sore muscles", "hair loss", "", "nausea", "hair loss", "--offline", "--json"
    )
    assert [line["status"] for line in done.lines] == ["listed", "unlisted", None, "related", "unlisted"]
    assert "Myalgia" in done.lines[0]["label_match"]["text"]


def test_check_without_a_reachable_label_never_says_unlisted():
    done = labelgap("check", "Lipitor", "hair loss", "--json")
    assert done.lines[0]["status"] == "no_label"
    assert "could not be fetched" in done.err


def test_a_batch_answers_every_row_and_names_the_bad_ones(tmp_path):
    path = label_file(tmp_path)
    table = tmp_path / "terms.csv"
    table.write_text(f"Term;Drug;Label\nmyalgia;;{path.name}\nrash;Liptior;\nrash;;gone.xml\nrash;;{path}\n")
    done = labelgap("check", "--batch", table, "--offline", "--json")
    assert [line["status"] for line in done.lines] == ["listed", "no_label", "no_label", "unlisted"]
    assert done.code == 2
    assert "Liptior" in done.err
    assert "gone.xml" in done.err
