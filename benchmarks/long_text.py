"""The memory that a first `find` takes on one very long text, and how much it stores.

python -m benchmarks.long_text DATA

The text is 5 MB of real reviews of all drugs, run together and filed under Lipitor, so all of it is read.
"""

import json
import random
from itertools import accumulate, takewhile
from pathlib import Path

from benchmarks.harness import data_folder, reviews, scratch_home

CHARACTERS = 5_000_000


def long_text(data: Path, characters: int) -> str:
    texts = [row["text"] for row in reviews(data)]
    random.Random(0).shuffle(texts)
    count = len(list(takewhile(lambda total: total < characters, accumulate(len(t) + 1 for t in texts))))
    return "\n".join(texts[: count + 1])


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home() as home:
        home.prepare(data)
        print(f"import {home.load([{'drug': 'Lipitor', 'text': long_text(data, CHARACTERS)}])}")
        before = home.megabytes()
        cost = home.run("find", "Lipitor", "--offline", "--json")
        [(result,)] = home.sql("SELECT sum(length(data)) FROM result")
        print(f"find   {cost}, {len(json.loads(cost.out)['set_aside']):,} entries set aside")
        print(f"It stored {home.megabytes() - before:.1f} MB, of which the run is {result / 1e6:.1f} MB")
        print(f"again  {home.run('find', 'Lipitor', '--offline', '--json')}")


if __name__ == "__main__":
    main()
