"""The time and memory of import, find, export and screen, on a usual input and on ten times as much.

python -m benchmarks.tenfold DATA
"""

import random
from pathlib import Path

from benchmarks.harness import Cost, Rows, data_folder, reviews, scratch_home

IMPORTED, FOUND, SCREENED = 9_500, 700, 1_000


def costs(data: Path, rows: Rows, times: int) -> dict[str, Cost]:
    with scratch_home() as home:
        home.prepare(data)
        # No drug has 7,000 reviews, so those of many are filed under one.
        home.load(row | {"drug": "Lipitor"} for row in rows[: FOUND * times])
        found = home.run("find", "Lipitor", "--offline", "--json")
        exported = home.run("export", "Lipitor", "--output", home.folder / "findings.xlsx")
    with scratch_home() as home:
        home.load(rows[: SCREENED * times])
        screened = home.run("screen", "--json")
    with scratch_home() as home:
        imported = home.load(rows[: IMPORTED * times])
    return {
        f"import {IMPORTED:,}": imported,
        f"find in {FOUND:,}": found,
        "export of that": exported,
        f"screen {SCREENED:,}": screened,
    }


def main() -> None:
    data = data_folder(__doc__)
    rows = reviews(data)
    random.Random(0).shuffle(rows)
    usual, tenfold = costs(data, rows, 1), costs(data, rows, 10)
    for (work, small), large in zip(usual.items(), tenfold.values(), strict=True):
        ratios = f"{large.wall / small.wall:.1f} times ({large.cpu / small.cpu:.1f} in CPU)"
        print(f"{work:16}{small}   tenfold {large}   {ratios}")


if __name__ == "__main__":
    main()
