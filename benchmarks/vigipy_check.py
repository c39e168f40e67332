"""Checks PRR, ROR and IC against the vigipy package, on 1,200 random drug-effect counts.

pip install vigipy && python -m benchmarks.vigipy_check
"""

import importlib
import random
from collections import Counter
from dataclasses import astuple
from statistics import median

from labelgap.findings.disproportion import disproportion


def main() -> None:
    pandas, vigipy = importlib.import_module("pandas"), importlib.import_module("vigipy")
    draw = random.Random(0)
    counts = {(f"d{d}", f"e{e}"): 2 + int(draw.expovariate(e / 400)) for d in range(30) for e in range(1, 41)}
    by_drug, by_effect = Counter[str](), Counter[str]()
    for (drug, effect), count in counts.items():
        by_drug[drug] += count
        by_effect[effect] += count
    data = vigipy.convert(
        pandas.DataFrame([(*pair, n) for pair, n in counts.items()], columns=["name", "AE", "count"])
    )
    tables = {}
    for (drug, effect), a in counts.items():
        b, c = by_drug[drug] - a, by_effect[effect] - a
        tables[drug, effect] = disproportion(a, b, c, by_drug.total() - a - b - c)
    for name in ("prr", "ror"):
        theirs = getattr(vigipy, name)(data).all_signals
        columns = theirs[["Product", "Adverse Event", name.upper(), "CI Lower", "CI Upper"]].itertuples(
            index=False
        )
        gaps = [
            abs(ours / other - 1)
            for drug, effect, *figures in columns
            for ours, other in zip(astuple(getattr(tables[drug, effect], name)), figures, strict=True)
        ]
        print(f"{name.upper()} and its interval: largest relative difference {max(gaps):.1e}")
    bounds = vigipy.bcpnn(data).all_signals[["Product", "Adverse Event", "quantile"]].itertuples(index=False)
    pairs = [(tables[drug, effect].ic.low, low) for drug, effect, low in bounds]
    same = sum((ours > 0) == (other > 0) for ours, other in pairs) / len(pairs)
    gap = median(abs(ours - other) for ours, other in pairs)
    print(f"IC's lower bound: median difference {gap:.2f} bits, the same side of zero for {same:.1%}")


if __name__ == "__main__":
    main()
