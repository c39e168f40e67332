import datetime
import gzip
import json
from pathlib import Path

import openpyxl
import pytest

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.errors import BadInput
from labelgap.sources.files import ImportOptions, read_documents

HEADER = ["drug", "date", "stars", "role", "text"]
ROWS = [
    ["Examplostat", "2024-01-31", "4.5", "patient", "Café trips ended – cramps"],
    ["Otherol", "2024-02-05", "2.0", "caregiver", "He’s dizzy"],
]


def table(delimiter=",", header=HEADER, rows=ROWS):
    return "".join(delimiter.join(row) + "\n" for row in [header, *rows])


def imported(*paths, **options):
    return list(read_documents(paths, ImportOptions(**options), b"secret"))


@pytest.fixture
def save(tmp_path):
    def write(content, name="export.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def test_a_row_becomes_a_clean_review(save):
    header = "Review ID,drugName,Condition,Date,Username,Role,Title,Review"
    [review] = imported(
        save(f"{header}\n7,Otherol,Acne,2024-01-31,owl,Patient,Bad,Rash &amp; itch<br>a@b.org")
    )
    assert review.key.startswith("row:import:7:")
    assert (review.kind, review.text, review.title) == (Kind.REVIEW, "Bad\nRash & itch\n[email]", "Bad")
    assert (review.product, review.condition, review.reporter) == ("Otherol", "Acne", Reporter.PATIENT)
    assert review.date == datetime.date(2024, 1, 31)
    assert review.author and "owl" not in repr(review)


SAVED_AGAIN = {
    "semicolons.csv": table(";").replace("4.5", "4,5"),
    "padded.csv": table(", "),
    "tabs.tsv": table("\t"),
    "windows.csv": table().replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": table().replace("\n", "\r"),
    "unicode.txt": table("\t").encode("utf-16"),
    "bom.csv": table().encode("utf-8-sig"),
    "titled.csv": "Reviews\nExported in May,,,,\n\n" + table().replace("\n", "\n,,,,\n\n"),
    "upper.csv": table(header=[name.upper() for name in HEADER]),
    "reordered.csv": table(header=HEADER[::-1], rows=[row[::-1] for row in ROWS]),
    "european.csv": table().replace("2024-01-31", "31.01.2024").replace("2024-02-05", "05.02.2024"),
    "american.csv": table().replace("2024-01-31", "1/31/24").replace("2024-02-05", "2/5/24 9:30 PM"),
    "words.csv": table().replace("2024-01-31", '"January 31, 2024"').replace("2024-02-05", "5-Feb-24"),
    "counted.csv": table().replace("2024-01-31", "45322").replace("2024-02-05", "1707134400"),
    "packed.csv.gz": gzip.compress(table().encode()),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "array.json": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS], indent=2),
}


@pytest.mark.parametrize("name", SAVED_AGAIN)
def test_a_file_saved_again_gives_the_same_documents(save, name):
    assert imported(save(SAVED_AGAIN[name], name)) == imported(save(table()))


def test_several_sheets_give_the_same_documents(save, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover note"])
    book.create_sheet("Empty")
    for drug, date, stars, role, text in ROWS:
        sheet = book.create_sheet()
        sheet.append(HEADER)
        sheet.append([drug, datetime.date.fromisoformat(date), float(stars), role, text])
    book.save(tmp_path / "book.xlsx")
    assert imported(tmp_path / "book.xlsx") == imported(save(table()))


@pytest.mark.parametrize("collection", [None, "clinic"])
def test_two_exports_that_count_from_one_keep_their_rows(save, collection):
    files = (
        save("id,text\n1,rash\n2,rash\n", "a/export.csv"),
        save("id,text\n1,itch\n2,gout\n", "b/export.csv"),
    )
    assert len({each.key for each in imported(*files, collection=collection)}) == 4


@pytest.mark.parametrize(
    "content",
    [
        "url,text\nhttps://example.org/t,rash\nhttps://example.org/t,itch\n",
        "age,text\n40,rash\n41,rash\n",
        "author,text\nowl,rash\nlark,rash\n",
        "pmid,sentence\n12,A rash.\n12,It faded.\n",
    ],
)
def test_rows_that_share_a_value_stay_apart(save, content):
    assert len({each.key for each in imported(save(content))}) == 2


def test_papers_are_keyed_by_pmid_then_doi(save):
    papers = imported(save("pmid,doi,title,abstract\n12,10.1000/A,T,x\n,https://doi.org/10.1000/B,U,\n"))
    assert [(p.key, p.kind, p.text) for p in papers] == [
        ("pmid:12", Kind.PAPER, "T\nx"),
        ("doi:10.1000/b", Kind.PAPER, "U"),
    ]


def test_several_text_columns_are_joined(save):
    [review] = imported(
        save("commentsReview,sideEffectsReview,benefitsReview\nWould not repeat,rash,slept\n")
    )
    assert review.text == "Benefits: slept\nSide effects: rash\nWould not repeat"


@pytest.mark.parametrize("content", ["abstract,review\nA rash.,Statins\n", "body,comments\nA rash.,12\n"])
def test_columns_that_only_sound_like_text_stay_out_of_it(save, content):
    assert [each.text for each in imported(save(content))] == ["A rash."]


def test_options_name_the_columns(save):
    path = save("a,b,comments,when\nx,y,z,2024-01-31\n")
    [post] = imported(path, columns={"text": ["B", "a"], "date": ["when"]}, drug="Otherol", kind=Kind.POST)
    assert (post.text, post.date.day, post.product, post.kind) == ("y\nx", 31, "Otherol", Kind.POST)
    with pytest.raises(BadInput, match="no 'wen' column"):
        imported(path, columns={"date": ["wen"]})


def test_a_table_without_text_names_its_columns_and_the_option(save):
    with pytest.raises(BadInput, match=r"'id', 'words'.*--column text="):
        imported(save("id;words\n1;rash\n"))


@pytest.mark.parametrize("others", ["", "13/01/2024,b\n01/13/2024,c\n"])
def test_day_and_month_are_never_guessed(save, others):
    path = save(f"date,text\n01/02/2024,a\n{others}")
    with pytest.raises(BadInput, match=r"row 2.*01/02/2024.*--day-first"):
        imported(path)
    assert imported(path, day_first=True)[0].date == datetime.date(2024, 2, 1)
    assert imported(path, day_first=False)[0].date == datetime.date(2024, 1, 2)


def test_bad_rows_are_numbered_and_the_rest_load(save):
    found = imported(save("date,text\nsoon,a\n2024-02-30,b\nMay 5,c\n2024-01-31,\nn/a,d\n"))
    assert [(each.text, each.date) for each in (*found[:3], found[4])] == [(text, None) for text in "abcd"]
    assert [each.date_problem.number for each in found[:3]] == [2, 3, 4]
    assert (found[3].number, found[4].date_problem) == (5, None)


def test_a_folder_loads_past_its_bad_files(save, tmp_path):
    save(b"not a pdf", "in/a.pdf")
    save("<title>Cramps</title><p>They began in May.", "in/b.html")
    save("x()", "in/b_files/script.js")
    save("Comments\nShe felt faint, twice.", "in/c.txt")
    save("x", "in/d.docx")
    save("x", "in/.hidden")
    damaged, page, note, unknown = imported(tmp_path / "in")
    assert "a.pdf" in str(damaged) and "damaged" in str(damaged)
    assert (page.kind, page.text) == (Kind.PAGE, "Cramps\nThey began in May.")
    assert (note.kind, note.text) == (Kind.NOTE, "Comments\nShe felt faint, twice.")
    assert "known format" in unknown.reason


def test_a_missing_path_stops_before_anything_is_read(save, tmp_path):
    with pytest.raises(BadInput, match="absent"):
        next(read_documents([save(table()), tmp_path / "absent"], ImportOptions(), b"s"))


@pytest.mark.parametrize("name", ["refs.ris", "refs.txt"])
def test_ris(save, name):
    first = (
        "TY  - JOUR\nTI  - Rash\nAB  - It began\nin May.\nAN  - 12\nDB  - PubMed\nPY  - 2020/03//\nER  - \n"
    )
    second = "TY  - JOUR\nT1  - Itch\nAN  - 99\nDB  - Embase\nDO  - 10.1000/X\n"
    assert [(p.key, p.text, p.date) for p in imported(save(f"Exported\n\n{first}\n{second}", name))] == [
        ("pmid:12", "Rash\nIt began in May.", datetime.date(2020, 3, 1)),
        ("doi:10.1000/x", "Itch", None),
    ]


def test_retracted_papers_are_reported_and_skipped(save):
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>T</ArticleTitle>"
        f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>"
        "</Article></MedlineCitation></PubmedArticle>"
        for pmid, kind in [(1, "Retracted Publication"), (2, "Case Reports")]
    )
    xml = f"<PubmedArticleSet>{articles}</PubmedArticleSet>"
    retracted, paper = imported(save(gzip.compress(xml.encode()), "set.xml.gz"))
    assert "pmid:1 is a retracted paper" in retracted.reason
    assert (paper.key, paper.study_type) == ("pmid:2", "case report")


def test_the_template_loads():
    template = Path(__file__).parents[2] / "docs" / "documents-template.csv"
    assert [each.kind for each in imported(template)] == [Kind.REVIEW] * 3


@pytest.mark.parametrize(("name", "count"), [("abstracts_mesh", 2_348), ("news", 142), ("drug_pages", 126)])
def test_public_sets_load_without_options(data, name, count):
    # As pages, the few threads among them are not split into posts.
    found = imported(data / "text" / f"{name}.jsonl.gz", kind=Kind.PAGE if name == "drug_pages" else None)
    assert len({each.key for each in found if isinstance(each, Document)}) == len(found) == count
