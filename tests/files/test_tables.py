import zipfile

import openpyxl
import pytest

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.sources.files import BadRow, table_rows

WANTED = {"text": ["text", "review"], "id": ["id"], "drug": ["drug"]}


@pytest.fixture
def rows(tmp_path):
    def read(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        found = table_rows(tmp_path / name, WANTED, ["text"])
        return [(row.number, None if isinstance(row, BadRow) else row.text("text")) for row in found]

    return read


def test_values_are_untouched_and_empty_texts_are_rows(rows):
    assert rows('id,text\n1,  a &amp; b \n2,\n\n,\n3,"x\r\ny"\n4,z') == [
        (2, "  a &amp; b "),
        (3, ""),
        (6, "x\r\ny"),
        (8, "z"),
    ]


def test_json_values_keep_their_type(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"id": 7, "text": ""}\n{"ID": "7", "Text": null}\n')
    assert [row.values for row in table_rows(path, WANTED)] == [
        {"id": 7, "text": ""},
        {"id": "7", "text": None},
    ]


def test_bad_json_lines_are_numbered(rows):
    content = '{"text": "a"}\n{"text": \n[1]\n' + "[" * 100_000 + '\n{"text": "b"}'
    assert rows(content, "t.jsonl") == [(1, "a"), (2, None), (3, None), (4, None), (5, "b")]


def test_one_column_keeps_its_commas(rows):
    assert rows('text\nrash, severe\n""\n\nitch\n') == [(2, "rash, severe"), (3, ""), (5, "itch")]


@pytest.mark.parametrize(("later", "text"), [("c", "c"), ('"c, d"', "c, d"), ('grew 2"', 'grew 2"')])
def test_an_unclosed_quote_costs_one_row(rows, later, text):
    assert rows(f'id,drug,text\n1,X,"a\n2,X,b\n3,X,{later}\n') == [(2, None), (3, "b"), (4, text)]


def test_a_tsv_value_may_begin_with_a_quotation(rows):
    assert rows('id\ttext\n1\t"Mild" they said\n') == [(2, '"Mild" they said')]


def test_rows_of_the_wrong_width(rows):
    assert rows("id,text,drug\n1,a,b,c\n2\n3,d\n4,e,X,,\n") == [(2, None), (3, None), (4, "d"), (5, "e")]


def test_a_row_past_the_limit_costs_one_row(rows):
    assert rows(f"id,text\n1,{'a' * 10_000_001}\n2,b\n") == [(2, None), (3, "b")]


def test_a_title_or_a_value_is_not_taken_for_the_header(rows):
    assert rows("Review\nnumber;text\n1;a\n") == [(3, "a")]
    with pytest.raises(BadInput, match="'number', 'type', 'words'"):
        rows("number,type,words\n1,review,a\n")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(rows, encoding):
    content = "id,text\n" + "1,plain words\n" * 30_000 + "2,café\n"
    assert rows(content.encode(encoding))[-1] == (30_002, "café")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text", ["é", "it’s", "5 µg", "38°", "½", "“a” – b…", "Ménière", "£5", "a\xa0b", "X®"]
)
def test_short_files_are_decoded_rightly(rows, text, encoding):
    assert rows(f"text\n{text}\n".encode(encoding)) == [(2, text)]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"PK\x03\x04 cut", "damaged"), (b"\x1f\x8b\x08\0", "gzip")]
)
def test_unreadable_files_say_why(rows, content, cause):
    with pytest.raises(BadInput, match=cause):
        rows(content)


def test_a_sheet_of_other_data_is_reported(rows, tmp_path):
    book = openpyxl.Workbook()
    book.active["C3"], book.active["C4"] = "text", "a"
    other = book.create_sheet()
    for number in range(6):
        other.append([number, "words"])
    book.save(tmp_path / "made.xlsx")
    assert rows((tmp_path / "made.xlsx").read_bytes(), "t.xlsx") == [(4, "a"), (None, None)]


def test_a_workbook_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("labelgap.sources.files.workbooks.WORKBOOK_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2_000_000))
    with pytest.raises(LimitExceeded, match="1 MB"):
        list(table_rows(tmp_path / "big.xlsx", WANTED))
