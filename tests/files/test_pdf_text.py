from concurrent.futures import ThreadPoolExecutor

import pytest

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.sources.files import ImportOptions, read_documents

WRAPPED = [
    "People who took Examplostat for a year often told of severe consti-",
    "pation, and a few of them also said that they had been feeling very",
    "tired.",
    "Other effects:",
    "- dry mouth",
    "- blurred vision",
    "Nausea 12% 3%",
    "rash 4% 1%",
]


def pdf(*pages, trailer=""):
    """A PDF with these lines on its pages."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n, lines in enumerate(pages):
        drawn = "BT /F 10 Tf 12 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {5 + 2 * n} 0 R/Resources<</Font<</F 3 0 R>>>>>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def test_paragraphs_are_rejoined_and_items_kept_apart():
    assert pdf_text(pdf(WRAPPED)).text.split("\n") == [
        "People who took Examplostat for a year often told of severe constipation, and a few of them also "
        "said that they had been feeling very tired.",
        *WRAPPED[3:],
    ]


def test_a_compound_keeps_its_hyphen():
    assert pdf_text(pdf(["The long-term risk is a long-", "term matter."])).text.endswith(
        "a long-term matter."
    )


def test_a_sentence_runs_over_the_page_past_its_running_head():
    texts = ["The first thing that she noticed after the new dose was a", "metallic taste.", "It passed."]
    pages = [[f"Leaflet, page {n}", text] for n, text in enumerate(texts)]
    assert pdf_text(pdf(*pages)).text == f"{texts[0]} {texts[1]}\n{texts[2]}"


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (pdf(WRAPPED)[:60], "damaged"),
        (pdf([]), "scan"),
        (pdf(["x"], trailer=LOCK), "encrypted"),
    ],
    ids=range(4),
)
def test_unreadable_files_say_why(content, cause):
    with pytest.raises(BadInput, match=cause):
        pdf_text(content)


def test_too_many_pages():
    with pytest.raises(LimitExceeded, match="2,000"):
        pdf_text(pdf(*[["x"]] * 2_001))


def test_threads_get_the_same_text():
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(pdf_text, [pdf(WRAPPED)] * 64)) == {pdf_text(pdf(WRAPPED))}


def test_a_pdf_is_imported(tmp_path):
    (tmp_path / "leaflet.PDF").write_bytes(pdf(["Hiccups."]))
    assert [each.text for each in read_documents([tmp_path], ImportOptions(), b"s")] == ["Hiccups."]
