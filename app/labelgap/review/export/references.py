"""The papers as an RIS file, for a reference manager."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from labelgap.core.document import Document
from labelgap.core.paper import Citation
from labelgap.review.export.content import ExportContent, without_controls


def ris(content: ExportContent) -> bytes:
    """Returns an RIS file of the papers. Each has the drug and the effects that it reports as keywords."""
    effects = defaultdict(list)
    for row in content.rows:
        for evidence in row.finding.evidence:
            effects[evidence.document].append(row.finding.effect)
    drug = content.report.drug.ingredients
    records = ("".join(_lines(paper, [*drug, *effects[paper.key]])) for paper in content.papers)
    return "".join(f"{record}ER  - \r\n\r\n" for record in records).encode()


def _lines(paper: Document, keywords: Sequence[str]) -> Iterator[str]:
    pmid = paper.key.removeprefix("pmid:") if paper.key.startswith("pmid:") else None
    cited = paper.paper.citation if paper.paper else Citation()
    first_page, _, last_page = (cited.pages or "").partition("-")
    fields = [
        ("TY", "JOUR"),
        ("TI", paper.title),
        *(("AU", author) for author in cited.authors),
        ("JO", cited.journal),
        ("VL", cited.volume),
        ("IS", cited.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("AB", paper.text.removeprefix(paper.title or "")),
        ("PY", paper.date and str(paper.date.year)),
        ("DA", paper.date and paper.date.isoformat().replace("-", "/")),
        ("DO", paper.doi),
        ("AN", pmid),
        ("DB", pmid and "PubMed"),
        ("UR", paper.url),
        ("M3", paper.study_type),
        *(("KW", keyword) for keyword in keywords),
    ]
    for tag, value in fields:
        # On one line, so that a paper's text cannot start a field or a record.
        if line := without_controls(" ".join((value or "").split())):
            yield f"{tag}  - {line}\r\n"
