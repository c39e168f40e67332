"""Would reviews up to 2012 have pointed to the effects that labels gained by 2015?

    python -m benchmarks.back_test SIDER2_EFFECTS.tsv.gz SIDER41_EFFECTS.tsv.gz

SIDER 2's list stands in for each drug's label, so use a home that holds the reviews and no labels.
"""

import argparse
import datetime
import gzip
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean

from labelgap.core.label import Label, Section, SectionKind, Status
from labelgap.core.settings import load_settings
from labelgap.findings import ranking
from labelgap.findings.report import Finding
from labelgap.labels.choice import IMPORTED
from labelgap.review.screening import screen
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace

CUT_OFF = datetime.date(2013, 1, 1)
LEAST_REVIEWS = 100


def rows(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from (line.rstrip("\n").split("\t") for line in file)


def sider_lists(old: Path, new: Path, resources: Resources) -> dict[str, tuple[set[str], set[str]]]:
    """The 2012 and 2015 terms of each drug that both versions hold."""
    keys: dict[str, str | None] = {}
    lists: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for compound, _, _, name, as_written, _, _, term in rows(old):
        if name not in keys:
            keys[name] = resources.drug_key(name)
        keys[f"CID{compound[1:]}"] = key = keys[name]
        lists[key or ""][0].update(filter(None, (as_written, term)))
    for compound, *_, term in rows(new):
        lists[keys.get(compound) or ""][1].add(term)
    return {key: both for key, both in lists.items() if key and all(both)}


def effect_ids(terms: Iterable[str], resources: Resources) -> set[str]:
    vocabulary = resources.vocabulary
    concepts = filter(None, map(vocabulary.matcher.get, terms))
    return {vocabulary.base(vocabulary.effect(concept.id)).id for concept in concepts}


def show(
    name: str,
    order: Callable[[Finding], tuple[int, float, float, str]],
    found: dict[str, list[Finding]],
    added: dict[str, set[str]],
) -> None:
    hits = [[f.effect_id in added[drug] for f in sorted(found[drug], key=order)] for drug in found]
    shares = (f"top {n}: {fmean(hit for drug in hits for hit in drug[:n]):.1%}" for n in (1, 5, 10))
    print(f"{name:<12}", *shares, f"all: {fmean(hit for drug in hits for hit in drug):.1%}", sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    paths = parser.parse_args()
    workspace = Workspace(load_settings())
    resources = workspace.resources()
    if workspace.store.labels.drugs():
        parser.error("This home holds labels. Use a copy made before any were imported.")
    reviews: Counter[str | None] = Counter()
    for product, count in workspace.store.documents.product_counts().items():
        reviews[resources.drug_key(product)] += count
    lists = {
        k: v for k, v in sider_lists(paths.old, paths.new, resources).items() if reviews[k] >= LEAST_REVIEWS
    }
    for key, (old, _) in lists.items():
        section = Section(SectionKind.ADVERSE_REACTIONS, "ADVERSE REACTIONS", "\n".join(sorted(old)))
        workspace.store.labels.add(key, Label("SIDER 2", (section,)), IMPORTED)
    found: dict[str, list[Finding]] = defaultdict(list)
    for finding in screen(workspace, list(lists), before=CUT_OFF).findings:
        if finding.status is Status.UNLISTED:
            found[finding.drug].append(finding)
    added = {key: effect_ids(new - old, resources) for key, (old, new) in lists.items()}
    print(
        f"{len(found)} drugs, {sum(map(len, found.values()))} unlisted findings. Share that SIDER 4.1 added:"
    )
    show("score", ranking.by_score, found, added)
    show("frequency", lambda finding: (0, -finding.reports, 0, finding.effect), found, added)


if __name__ == "__main__":
    main()
