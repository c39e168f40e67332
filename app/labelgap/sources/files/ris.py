"""The references of an RIS file, as reference managers and literature databases export it."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from labelgap.core.document import Kind
from labelgap.core.errors import BadInput
from labelgap.core.paper import Citation, PaperDetails
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.cleaning.urls import pmid_in
from labelgap.sources.extract.citations import cited_name, mesh_headings, publication_date
from labelgap.sources.extract.papers import paper_details
from labelgap.sources.files.opening import open_text, read_line
from labelgap.sources.files.records import RawDocument

START = re.compile(r"^TY\s{1,2}[-–—]\s", re.MULTILINE)

_TAGGED = re.compile(r"\ufeff?([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s|$)")
_FROM_PUBMED = re.compile(r"pubmed(?! central)|medline|\bnlm\b", re.IGNORECASE)
# The spare field in which each database puts the PMID.
_PMID_FIELDS = {"embase": "custom5", "scopus": "custom2"}


def ris_records(path: Path) -> Iterator[RawDocument]:
    """Each reference, numbered by the line on which it starts."""
    import rispy

    number = 0
    with open_text(path) as file:
        for number, lines in _references(file):
            yield _record(path, number, rispy.loads("\n".join([*lines, "ER  - "]))[0])
    if not number:
        raise BadInput(f"{path} holds no RIS reference: none of its lines begins with 'TY  - '.")


def _references(file: IO[str]) -> Iterator[tuple[int, list[str]]]:
    """Each reference's lines. rispy would read the whole file at once, and drop one without an end tag."""
    start, lines = 0, list[str]()
    for number, line in enumerate(iter(lambda: read_line(file), ""), start=1):
        tagged = _TAGGED.match(line)
        if tagged and tagged[1] in ("TY", "ER") and lines:
            yield start, lines
            lines = []
        if tagged and (lines or tagged[1] == "TY"):
            start = start if lines else number
            lines.append(f"{tagged[1]}  - {line[tagged.end() :].strip()}")
        elif lines and lines[-1].startswith("KW") and line.strip():
            # EndNote tags only the first keyword, and gives each of the others a line.
            lines.append(f"KW  - {line.strip()}")
        elif lines:
            lines[-1] += " " + line.strip()
    if lines:
        yield start, lines


def _record(path: Path, line: int, reference: dict[str, Any]) -> RawDocument:
    urls = reference.get("urls") or [""]
    return RawDocument(
        file=str(path),
        number=line,
        kind=Kind.PAPER,
        text=reference.get("abstract") or reference.get("notes_abstract") or "",
        title=reference.get("title") or reference.get("primary_title") or "",
        pmid=_pmid(reference, urls),
        doi=reference.get("doi", ""),
        url=urls[0],
        date=_date(reference),
        paper=_details(reference),
    )


def _details(reference: dict[str, Any]) -> PaperDetails:
    written = [reference.get("type_of_work", ""), *reference.get("unknown_tag", {}).get("PT", ())]
    types = filter(None, (name.strip() for names in written for name in re.split("[;\n]", names)))
    # Other databases have keywords of their own, and so has a paper that NLM has not indexed yet.
    headings = mesh_headings(reference.get("keywords", ()) if _is_from_pubmed(reference) else ())
    is_indexed = headings.keys() & {"Humans", "Animals"}
    return paper_details(_citation(reference), types, (), headings if is_indexed else {})


def _citation(reference: dict[str, Any]) -> Citation:
    journals = map(reference.get, ("journal_name", "secondary_title", "alternate_title3", "alternate_title2"))
    return Citation(
        authors=tuple(map(cited_name, reference.get("authors") or reference.get("first_authors") or ())),
        journal=next(filter(None, journals), None),
        volume=reference.get("volume"),
        issue=reference.get("number"),
        pages="-".join(filter(None, map(reference.get, ("start_page", "end_page")))) or None,
    )


def _pmid(reference: dict[str, Any], urls: list[str]) -> str:
    """From a link, or from the accession number if that is PubMed's: other databases have their own."""
    if pmid := next(filter(None, map(pmid_in, urls)), None):
        return pmid
    number, database = reference.get("accession_number", ""), reference.get("name_of_database", "").lower()
    if _is_from_pubmed(reference):
        # Elsewhere "ID" counts the references of someone's library.
        return str(number or (reference.get("id", "") if database.startswith("ovid medline") else ""))
    if number.startswith("NLM"):
        return str(number.removeprefix("NLM").partition(".")[0])
    return str(reference.get(_PMID_FIELDS.get(database, ""), ""))


def _is_from_pubmed(reference: dict[str, Any]) -> bool:
    origin = reference.get("name_of_database", ""), reference.get("database_provider", "")
    # Embase names MEDLINE too for the papers that it shares, but numbers and indexes them itself.
    return "embase" not in origin[0].lower() and any(map(_FROM_PUBMED.search, origin))


def _date(reference: dict[str, Any]) -> datetime.date | None:
    """RIS writes "2019/03/05/other", with any part after the year left empty."""
    written = [reference.get(field, "") for field in ("date", "year", "publication_year")]
    for each in ("/".join(each.split("/")[:3]).rstrip("/") for each in written):
        with suppress(ValueError):
            if len(each) > len("2019") and (date := parse_date(each)):
                return date
    # EndNote has "Mar 5" in one field and the year in another.
    return publication_date(" ".join(written))
