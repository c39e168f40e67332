"""Each hostile file is read or refused by a process that the system holds to a cap on memory and time."""

import gzip
import io
import json
import subprocess
import zipfile

import openpyxl
import pytest

from tests.processes import command
from tests.product import LABEL

CAPS = (
    "import resource\n"
    "resource.setrlimit(resource.RLIMIT_DATA, ({megabytes}_000_000,) * 2)\n"
    "resource.setrlimit(resource.RLIMIT_CPU, (30, 30))"
)
NESTED = "<html><body>" + "<div>" * 100_000 + "Lipitor gave me a rash." + "</div>" * 100_000
SECRET = "what only this computer should know"


def capped(*arguments, megabytes=1_000):
    caps = CAPS.format(megabytes=megabytes)
    done = subprocess.run(command(*arguments, before=caps), capture_output=True, text=True, timeout=300)
    assert done.returncode in (0, 2) and "Traceback" not in done.stderr, done.stderr[-2_000:]
    return done


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def with_entities(root, secret_file):
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    return f'<!DOCTYPE {root} [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{secret_file.as_uri()}">]>'


@pytest.fixture(scope="module")
def bomb():
    """A zip that unpacks to 600 MB, whose member's name is filled in later."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("X" * 12, "w") as member:
        for _ in range(600):
            member.write(b"a" * 1_000_000)
    return lambda name: buffer.getvalue().replace(b"X" * 12, name.encode())


@pytest.mark.parametrize("entity", ["&e9;", "&file;"])
def test_xml_entities_are_not_expanded(tmp_path, entity):
    secret = saved(tmp_path / "secret", SECRET)
    title = f"<PMID>1</PMID><Article><ArticleTitle>Rash {entity}</ArticleTitle></Article>"
    paper = f"<PubmedArticle><MedlineCitation>{title}</MedlineCitation></PubmedArticle>"
    papers = f"<PubmedArticleSet>{paper}</PubmedArticleSet>"
    label = LABEL.xml()[LABEL.xml().index("<document") :].replace("Myalgia", f"Myalgia {entity}")
    capped(
        "import", "documents", saved(tmp_path / "a.xml", with_entities("PubmedArticleSet", secret) + papers)
    )
    capped("import", "labels", saved(tmp_path / "b.xml", with_entities("document", secret) + label))
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("home/labelgap.db*"))
    assert SECRET.encode() not in stored and b"hahaha" not in stored


@pytest.mark.parametrize(
    ("kind", "name", "member"),
    [
        ("labels", "a.zip", "spl_2020.xml"),
        ("drugs", "a.zip", "Products.txt"),
        ("documents", "a.xlsx", "workbook.xml"),
        ("faers", "a.zip", "DRUG22Q3.txt"),
    ],
)
def test_a_zip_bomb_is_refused(tmp_path, bomb, kind, name, member):
    assert "unpacks to" in capped("import", kind, saved(tmp_path / name, bomb(member))).stderr


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("documents", "a.html.gz"),
        ("documents", "a.xml.gz"),
        ("documents", "a.csv.gz"),
        ("labels", "a.txt.gz"),
    ],
)
def test_a_gzip_bomb_is_refused(tmp_path, kind, name):
    start = b"<PubmedArticleSet><PubmedArticle>" if "xml" in name else b"text\n"
    content = gzip.compress(start) + gzip.compress(b"a" * 10_000_000) * 110
    assert capped("import", kind, saved(tmp_path / name, content)).returncode == 2


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        ("XFD1048576", "far from the rest"),
        ("Z1000000", "far from the rest"),
        ("XFD1500", "far from the rest"),
        ("C1048576", "Added 1 "),
    ],
)
def test_a_workbook_with_one_far_cell_takes_little_memory(tmp_path, cell, outcome):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A2"], workbook.active[cell] = "text", "A rash.", "stray"
    workbook.save(tmp_path / "far.xlsx")
    done = capped("import", "documents", tmp_path / "far.xlsx", megabytes=400)
    assert outcome in done.stdout + done.stderr


def test_html_nested_100_000_deep_is_refused(tmp_path):
    page, rows = saved(tmp_path / "a.html", NESTED), saved(tmp_path / "a.jsonl", json.dumps({"html": NESTED}))
    for arguments in (("import", "documents", page), ("import", "labels", page), ("read", rows)):
        assert "deep" in capped(*arguments).stderr


def test_a_10_mb_line_without_a_space_is_read_or_refused(tmp_path):
    # Each character is a token of its own, which is the most work that a line can make.
    line = "é1-," * 1_998_000
    capped("import", "documents", saved(tmp_path / "a.txt", line), "--drug", "Lipitor")
    label = saved(tmp_path / "b.txt", f"ADVERSE REACTIONS\nRash. {line}")
    assert "without a space" in capped("import", "labels", label, "--drug", "Lipitor").stderr
    assert json.loads(capped("find", "Lipitor", "--offline", "--json").stdout)["documents"]["found"] == 1
    assert (
        "at most"
        in capped("check", "--batch", saved(tmp_path / "c.tsv", f"drug\tterm\nLipitor\t{line}")).stderr
    )
