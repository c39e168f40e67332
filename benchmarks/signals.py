"""How well FAERS, the literature and both tell known drug-outcome pairs from negative controls.

    python -m benchmarks.signals DATA

Use a home that holds the abstracts, the imported FAERS cases and the FDA's drug lists. It must hold no
labels, since a label would hide the known pairs as listed. A column without its data is left out.
"""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.harness import data_folder
from labelgap.core.drug import Drug
from labelgap.core.settings import load_settings
from labelgap.drugs.reported_names import name_pattern, reported_key
from labelgap.findings import ranking
from labelgap.findings.faers import two_by_two
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.review.screening import DrugFinding, screen
from labelgap.run.resources import Resources
from labelgap.run.selection import stored_about
from labelgap.run.workspace import Workspace
from labelgap.store.faers import cases_stamp, open_cases

# A word of each OMOP and EU-ADR outcome's name, and the effects that stand for it in texts.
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


class Pair(NamedTuple):
    # None if the drug tables lack it.
    drug: Drug | None
    # The outcome, as the set's own MedDRA terms, and as our effects with their narrower forms.
    terms: frozenset[str]
    effects: frozenset[str]
    known: bool


def area_under_curve(values: Sequence[float], truths: Sequence[bool]) -> float:
    """The chance that a known pair outscores a control. A tie counts half."""
    known = [value for value, true in zip(values, truths, strict=True) if true]
    controls = [value for value, true in zip(values, truths, strict=True) if not true]
    return fmean((one > other) + (one == other) / 2 for one in known for other in controls)


def reference_sets(folder: Path, resources: Resources) -> Iterator[tuple[str, list[Pair]]]:
    def rows(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def pair(drug: str, outcome: str, roots: Collection[str], truth: str) -> Pair:
        near = (each for root in roots for each in graph.near(root).items())
        ids = frozenset(id_ for id_, how in near if how <= Closeness.NARROWER)
        return Pair(resources.catalog.lookup(drug), frozenset(terms[outcome]), ids, truth == "1")

    graph, outcome = EffectGraph(resources.vocabulary), ""
    terms: dict[str, set[str]] = defaultdict(set)
    for row in rows("omop_outcome_to_meddra_pt_map.csv"):
        terms[row["outcomeId"]].add(row["meddra_pt"].lower())
    for row in rows("harpaz_2014_event_definitions.csv"):
        outcome = row["EVENT_CONCEPT_NAME"].strip().lower() or outcome
        terms[outcome].update([row["MEDDRA_PT"].lower()] * (row["DEFINITION_LEVEL"] == "narrow"))
    for name, file in (("OMOP", "omopReferenceSet.csv"), ("EU-ADR", "euadrReferenceSet.csv")):
        pairs = []
        for row in rows(file):
            [roots] = (ids for word, ids in OUTCOMES.items() if word in row["outcomeName"].lower())
            pairs.append(pair(row["exposureName"], row["outcomeId"], roots, row["groundTruth"]))
        yield name, pairs
    pairs = []
    for row in rows("harpaz_2014_reference_set.csv"):
        outcome = row["EVENT_CONCEPT_NAME"].strip().lower()
        roots = [effect.id for effect in map(resources.coded_terms.effect, terms[outcome]) if effect.known]
        pairs.append(pair(row["DRUG_CONCEPT_NAME"], outcome, roots, row["GROUND_TRUTH"]))
    yield "Harpaz", pairs


def faers_values(pairs: Sequence[Pair], workspace: Workspace) -> list[float | None]:
    """The IC of each pair, counting a case with any of the outcome's terms. None if the drug has no case."""
    if cases_stamp(workspace.settings.home) is None:
        return [None] * len(pairs)
    catalog, values = workspace.resources().catalog, []
    with open_cases(workspace.settings.home) as cases:
        stored, everything = cases.terms(), cases.count(selected=False)
        groups = {pair.terms: [int(term in pair.terms) for term in stored] for pair in pairs}
        with_event = {terms: cases.background(own, None).get(1, 0) for terms, own in groups.items()}
        for drug, terms, _, _ in pairs:
            assert drug
            candidates = cases.names_like(name_pattern(drug, catalog))
            names = [name for name in candidates if reported_key(name, catalog) == drug.key]
            own = cases.of_drug(names, groups[terms], None)
            both = own.by_group[1].cases if 1 in own.by_group else 0
            table = two_by_two(both, own.cases, with_event[terms], everything)
            values.append(table.ic.value if table and own.cases and not own.selected else None)
    return values


def text_values(pair: Pair, findings: Sequence[DrugFinding]) -> tuple[float, float, float]:
    """The pair's score from the texts alone, its reports, and its score as ranked with FAERS."""
    own = [f for f in findings if pair.drug and f.drug == pair.drug.key and f.effect_id in pair.effects]
    alone = (ranking.scored(f.model_copy(update={"faers_evidence": None}), 0, f.disproportion) for f in own)
    return sum(f.score for f in alone), sum(f.reports for f in own), sum(f.score for f in own)


def percentiles(values: Sequence[float]) -> list[float]:
    return [fmean((value > other) + (value == other) / 2 for other in values) for value in values]


def show(title: str, pairs: Sequence[Pair], chosen: Sequence[bool], columns: dict[str, list[float]]) -> None:
    truths = [pair.known for pair, kept in zip(pairs, chosen, strict=True) if kept]
    if len(set(truths)) == 2:
        print(f"  {len(truths)} pairs {title}, {sum(truths)} of them known")
        for name, column in columns.items():
            values = [value for value, kept in zip(column, chosen, strict=True) if kept]
            print(f"    {name}: AUC {area_under_curve(values, truths):.2f}")


def main() -> None:
    workspace = Workspace(load_settings())
    resources, store = workspace.resources(), workspace.store
    sets = dict(reference_sets(data_folder(__doc__) / "reference/signals", resources))
    drugs = {pair.drug.key: pair.drug for pairs in sets.values() for pair in pairs if pair.drug}
    about = stored_about(list(drugs.values()), store.documents.origins(), store, resources)
    findings = screen(workspace, sorted(about), min_reports=1).findings if about else []
    for name, named in sets.items():
        pairs = [pair for pair in named if pair.drug]
        print(f"{name}: the drug tables know {len(pairs)} of {len(named)} pairs")
        ics = faers_values(pairs, workspace)
        abstracts = [float(len(about.get(pair.drug.key, ()))) for pair in pairs if pair.drug]
        score, reports, ranked = map(list, zip(*(text_values(pair, findings) for pair in pairs), strict=True))
        faers = {"FAERS (IC)": [ic or 0.0 for ic in ics]}
        texts = {"literature (score)": score, "literature (frequency)": reports, "abstracts": abstracts}
        ranks = zip(percentiles(faers["FAERS (IC)"]), percentiles(score), strict=True)
        both = {"both (score as ranked)": ranked, "both (mean of the two ranks)": list(map(fmean, ranks))}
        show("with cases", pairs, [ic is not None for ic in ics], faers)
        show("with abstracts", pairs, list(map(bool, abstracts)), texts)
        with_both = [ic is not None and count > 0 for ic, count in zip(ics, abstracts, strict=True)]
        show("with both", pairs, with_both, faers | texts | both)


if __name__ == "__main__":
    main()
