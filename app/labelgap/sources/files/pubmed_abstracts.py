"""The papers of a file that PubMed saved as "Abstract (text)": numbered records of untagged paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from labelgap.sources.extract.citations import journal_line, listed_authors
from labelgap.sources.extract.papers import Paper, abstract_parts, make_paper, pubmed_url
from labelgap.sources.files.opening import open_text, read_line

# A record's first paragraph cites its journal, and its last has the PMID on a line of its own.
_FIRST_LINE = re.compile(r"\s*\d+\. [^.\n]+\.\s+[12]\d{3}\b")
_PMID = re.compile(r"^PMID: ([1-9]\d*)(?: +\[[^]\n]*\])?\s*$", re.MULTILINE)
_DOI = re.compile(r"\bDOI: (10\.\S+)")
_AUTHORS = re.compile(r"[^,.]{1,60} [A-ZÀ-Þ]{1,4}(?: Jr| Sr| \d\w\w)?[,;.](?: |$)|\[No authors listed")
_AFFILIATION_MARK = re.compile(r"\((?:\d+|#)\)")
_NOT_ABSTRACT = re.compile(
    r"Author information:|Collaborators:|\[Article in |Copyright\b|©|Published by |DOI: |PMCID: |PMID: "
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern) (?:in|on|of|for|from)\b"
)


def is_abstract_list(top: str) -> bool:
    return bool(_FIRST_LINE.match(top) and _PMID.search(top))


def abstract_list_papers(path: Path) -> Iterator[tuple[int, Paper]]:
    """Each paper, with the line on which it starts."""
    start, record = 0, list[str]()
    with open_text(path) as file:
        for number, paragraph in _paragraphs(file):
            # Between a PMID and the next number may stand the authors' conflicts of interest.
            if record or re.match(r"\d+\. ", paragraph):
                start = start if record else number
                record.append(" ".join(paragraph.split()))
            if record and (pmid := _PMID.search(paragraph)):
                yield start, _paper(pmid[1], record)
                record = []


def _paragraphs(file: IO[str]) -> Iterator[tuple[int, str]]:
    number, lines = 0, list[str]()
    for number, line in enumerate(iter(lambda: read_line(file), ""), start=1):
        if line.strip():
            lines.append(line.strip())
        elif lines:
            yield number - len(lines), "\n".join(lines)
            lines = []
    if lines:
        yield number - len(lines) + 1, "\n".join(lines)


def _paper(pmid: str, record: list[str]) -> Paper:
    source, *rest = record
    is_retracted = "RETRACTED ARTICLE" in source or any(
        paragraph.startswith(("Retraction in", "Retraction of")) for paragraph in rest
    )
    title, *rest = [paragraph for paragraph in rest if not _NOT_ABSTRACT.match(paragraph)] or [""]
    authors = _AFFILIATION_MARK.sub("", rest[0]) if rest else ""
    has_authors = bool(_AUTHORS.match(authors))
    citation, date = journal_line(source.partition(". ")[2])
    names = listed_authors(authors.replace("; ", ", ")) if has_authors and authors[0] != "[" else ()
    return make_paper(
        key=f"pmid:{pmid}",
        url=pubmed_url(pmid),
        title=title,
        abstract=[part for paragraph in rest[has_authors:] for part in abstract_parts(paragraph)],
        doi=doi[1] if (doi := _DOI.search(record[-1])) else None,
        date=date,
        types=(),
        links=["RetractionIn"] * is_retracted,
        headings={},
        citation=replace(citation, authors=names),
    )
