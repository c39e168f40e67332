"""The papers of a file in MEDLINE's tagged text, which PubMed saves as .txt and as .nbib."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from labelgap.core.errors import BadInput
from labelgap.core.paper import Citation
from labelgap.sources.extract.citations import cited_name, mesh_headings, publication_date
from labelgap.sources.extract.papers import Paper, abstract_parts, make_paper, pubmed_url
from labelgap.sources.files.opening import open_text, read_line

START = re.compile(r"^\W{0,8}PMID\s*[-–—]\s*\d+\s*$", re.MULTILINE)

# A tag is padded to four characters, unless an editor has closed the gap. Other lines continue a field.
_TAGGED = re.compile(r"\ufeff?([A-Z]{2,4})[ \xa0\t]{0,2}[-–—](?:\s|$)")
_RETRACTION_TAGS = {"RIN": "RetractionIn", "ROF": "RetractionOf"}

# A record's tags and values, in order.
_Fields = list[tuple[str, list[str]]]


def medline_papers(path: Path) -> Iterator[tuple[int, Paper]]:
    """Each paper, with the line on which it starts."""
    number = 0
    with open_text(path) as file:
        for number, fields in _records(file):
            yield number, _paper(fields)
    if not number:
        raise BadInput(f"{path} holds no PubMed record: none of its lines begins with 'PMID- '.")


def _records(file: IO[str]) -> Iterator[tuple[int, _Fields]]:
    start, fields = 0, _Fields()
    for number, line in enumerate(iter(lambda: read_line(file), ""), start=1):
        if "PMID" in line and START.match(line):
            if fields:
                yield start, fields
            start, fields = number, [("PMID", re.findall(r"\d+", line))]
        elif fields and (tagged := _TAGGED.match(line)):
            fields.append((tagged[1], [line[tagged.end() :]]))
        elif len(fields) > 1:
            fields[-1][1].append(line)
    if fields:
        yield start, fields


def _paper(fields: _Fields) -> Paper:
    values: dict[str, list[str]] = defaultdict(list)
    for tag, lines in fields:
        # A group is an author too, and has its place among the people.
        value = " ".join(" ".join(lines).split())
        values["AU" if tag == "CN" else tag].append(cited_name(value) if tag == "AU" else value)

    def first(*tags: str) -> str:
        return next((value for tag in tags for value in values[tag] if value), "")

    dois = (id_.removesuffix(" [doi]") for id_ in values["AID"] + values["LID"] if id_.endswith(" [doi]"))
    english = (
        text for text, language in zip(values["OAB"], values["OABL"], strict=False) if language == "eng"
    )
    return make_paper(
        key=f"pmid:{first('PMID')}",
        url=pubmed_url(first("PMID")),
        title=first("TI", "TT", "BTI"),
        abstract=abstract_parts(first("AB") or next(english, "")),
        doi=next(dois, None),
        date=publication_date(first("CTDT", "DP")),
        types=values["PT"],
        links=[link for tag, link in _RETRACTION_TAGS.items() if values[tag]],
        headings=mesh_headings(values["MH"]),
        citation=Citation(
            authors=tuple(values["AU"] or values["FAU"]),
            journal=first("JT", "TA", "BTI") or None,
            volume=first("VI") or None,
            issue=first("IP") or None,
            pages=first("PG") or None,
        ),
    )
