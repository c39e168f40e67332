"""How often the verdict is right: python -m benchmarks.verdicts DATA/cases/*.listed.jsonl

Each line of a file has a `label` (a path from that file), a `term`, and whether the label `listed` it.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from labelgap.core.settings import Settings
from labelgap.run.checking import Checker, TermToCheck
from labelgap.run.workspace import Workspace

# Each figure is the share of the listed pairs, or of the others, that got one status.
FIGURES = {
    "false alarms": (True, "unlisted"),
    "listed, found": (True, "listed"),
    "hidden": (False, "listed"),
    "unlisted, found": (False, "unlisted"),
}


def score(file: Path, checker: Checker) -> str:
    cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    answers = checker.check_batch(
        [TermToCheck(case["term"], label=file.parent / case["label"]) for case in cases]
    )
    totals = Counter(case["listed"] for case in cases)
    counts = Counter(
        (case["listed"], str(answer.status)) for case, answer in zip(cases, answers, strict=True)
    )
    return "; ".join(f"{name} {100 * counts[cell] / totals[cell[0]]:.1f}" for name, cell in FIGURES.items())


def main(files: list[Path]) -> None:
    with TemporaryDirectory() as home:
        checker = Checker(Workspace(Settings(home=Path(home))), offline=True)
        for file in files:
            print(f"{file.stem}: {score(file, checker)}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
