"""Whole-text answers drawn from people's labels: PsyTAR, BC5CDR and NLM's MeSH qualifiers."""

from collections.abc import Iterator
from pathlib import Path

from labelgap.core.document import Kind
from labelgap.relevance.judgement import MILD, NONE
from labelgap.run.resources import Resources
from labelgap_training.data import required
from labelgap_training.relevance.examples import Example
from labelgap_training.relevance.texts import Row, document, json_lines, paper_row

# None of these records severity, so MILD here only means relevant.
_HARM = {"adverse effects", "toxicity", "poisoning", "chemically induced"}


def psytar(data: Path, resources: Resources) -> Iterator[Example]:
    for row in json_lines(data / "corpora" / "psytar" / "train.jsonl"):
        if (drug := resources.drug_key(row["drug"])) and (row["adverse"] or not row["unscored"]):
            yield Example(document(row, Kind.REVIEW), drug, MILD if row["adverse"] else NONE)


def bc5cdr(data: Path, resources: Resources) -> Iterator[Example]:
    """Each known drug of each training abstract: relevant if it is marked as causing a disease."""
    file = required(data / "corpora" / "bc5cdr" / "CDR_TrainingSet.PubTator.txt")
    for record in file.read_text(encoding="utf-8").strip().split("\n\n"):
        title, abstract, *lines = record.splitlines()
        paper = document({"text": "\n".join(line.split("|", 2)[2] for line in (title, abstract))}, Kind.PAPER)
        table = [line.split("\t") for line in lines]
        causes = {row[2] for row in table if row[1] == "CID"}
        chemicals = {row[3]: row[5] for row in table if row[1] != "CID" and row[4] == "Chemical"}
        drugs = {drug.key: id_ for name, id_ in chemicals.items() if (drug := resources.catalog.lookup(name))}
        yield from (Example(paper, drug, MILD if id_ in causes else NONE) for drug, id_ in drugs.items())


def mesh(data: Path, resources: Resources) -> Iterator[Example]:
    for row in json_lines(data / "text" / "abstracts_mesh.jsonl.gz"):
        for name, answer in _indexed(row["mesh"]).items():
            if drug := resources.catalog.lookup(name):
                yield Example(document(paper_row(row), Kind.PAPER), drug.key, answer)


def _indexed(headings: list[Row]) -> dict[str, str]:
    """Relevant if indexed for harm; not if indexed for therapy, in a paper with no harm at all."""
    harmful = {heading["descriptor"]: MILD for heading in headings if heading["qualifier"] in _HARM}
    return harmful or {h["descriptor"]: NONE for h in headings if h["qualifier"] == "therapeutic use"}
