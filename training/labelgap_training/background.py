"""Count the shipped background, from the public reviews, abstracts and pages."""

from dataclasses import replace
from pathlib import Path

from labelgap.core.document import Kind
from labelgap.core.progress import Progress
from labelgap.findings.request import RunRequest
from labelgap.labels.choice import IMPORTED
from labelgap.models.background import AS_JSON, COUNTS
from labelgap.models.files import write_checksums
from labelgap.review.screening import screen
from labelgap.run.runner import background_basis
from labelgap.run.workspace import Workspace
from labelgap.store.backgrounds import EffectCounts
from labelgap_training.relevance.texts import Texts, json_lines, paper_row


def count_background(data: Path, out: Path, workspace: Workspace, progress: Progress) -> None:
    """Screens the texts that are no scoring case, and writes the counts for each drug that has reviews."""
    texts, resources = Texts(data), workspace.resources()
    indexed = map(paper_row, json_lines(data / "text" / "abstracts_mesh.jsonl.gz"))
    papers = texts.abstracts() | texts.unscored(indexed, Kind.PAPER)
    for found in (texts.unscored(texts.review_rows(), Kind.REVIEW), papers, texts.pages()):
        workspace.store.documents.add(list({text.key: text for text in found.values()}.values()), IMPORTED)
    screen(workspace, top=0, progress=progress)
    counted = workspace.store.backgrounds.newest(background_basis(resources, RunRequest(drug="all")))
    assert counted

    def known(counts: EffectCounts) -> EffectCounts:
        """The id of an effect that no dictionary knows is made of a text's own words."""
        ids = sorted(counts.effects.keys() & resources.vocabulary.concepts.keys())
        return replace(counts, effects={id_: counts.effects[id_] for id_ in ids})

    drugs = {key: {k: known(c) for k, c in own.items()} for key, own in sorted(counted.drugs.items()) if own}
    out.mkdir(parents=True, exist_ok=True)
    (out / COUNTS).write_bytes(AS_JSON.dump_json(replace(counted, version=0, drugs=drugs)))
    write_checksums(out, [COUNTS])
