"""How well findings from abstracts tell known drug-outcome pairs from negative controls.

    python -m benchmarks.signals OMOP_REFERENCE_SET.csv EUADR_REFERENCE_SET.csv

Use a home that holds the abstracts and no labels, since a label would hide the known pairs as listed.
"""

import argparse
import csv
from pathlib import Path
from statistics import fmean

from labelgap.core.settings import load_settings
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.review.screening import screen
from labelgap.run.selection import stored_about
from labelgap.run.workspace import Workspace

# A word of each outcome's name, and the effects that stand for it along with their narrower forms.
OUTCOMES = {
    "anaphylaxis": ["anaphylaxis"],
    "valve": ["heart-valve-disease"],
    "upper gi": ["gastrointestinal-bleeding"],
    "leukopenia": ["low-white-cell-count"],
    "liver": ["liver-injury", "raised-liver-enzymes"],
    "renal": ["kidney-impairment"],
    "myocardial": ["heart-attack"],
    "aplastic": ["aplastic-anemia", "pancytopenia"],
    "rhabdomyolysis": ["rhabdomyolysis"],
    "stevens": ["severe-skin-reaction"],
}


def area_under_curve(values: list[float], truths: list[bool]) -> float:
    """The chance that a known pair outscores a control. A tie counts half."""
    known = [value for value, true in zip(values, truths, strict=True) if true]
    controls = [value for value, true in zip(values, truths, strict=True) if not true]
    return fmean((one > other) + (one == other) / 2 for one in known for other in controls)


def measure(path: Path, workspace: Workspace) -> None:
    resources, documents = workspace.resources(), workspace.store.documents
    with path.open(encoding="utf-8", newline="") as file:
        named = [(resources.catalog.lookup(row["exposureName"]), row) for row in csv.DictReader(file)]
    about = stored_about([drug for drug, _ in named if drug], documents.origins(), workspace.store, resources)
    pairs = [(drug.key, row) for drug, row in named if drug and drug.key in about]
    findings = screen(workspace, sorted(about), min_reports=1).findings
    graph = EffectGraph(resources.vocabulary)
    values: dict[str, list[float]] = {"score": [], "frequency": [], "abstracts that name the drug": []}
    for key, row in pairs:
        [roots] = (ids for word, ids in OUTCOMES.items() if word in row["outcomeName"].lower())
        ids = {id_ for root in roots for id_, how in graph.near(root).items() if how <= Closeness.NARROWER}
        own = [finding for finding in findings if finding.drug == key and finding.effect_id in ids]
        row_values = (sum(f.score for f in own), sum(f.reports for f in own), len(about[key]))
        for column, value in zip(values.values(), row_values, strict=True):
            column.append(value)
    truths = [row["groundTruth"] == "1" for _, row in pairs]
    print(f"{path.stem}: {len(pairs)} of {len(named)} pairs have abstracts, {sum(truths)} of them known")
    for name, column in values.items():
        print(f"  {name}: AUC {area_under_curve(column, truths):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    for path in parser.parse_args().sets:
        measure(path, Workspace(load_settings()))


if __name__ == "__main__":
    main()
