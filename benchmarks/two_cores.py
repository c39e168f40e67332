"""Reviews read per second by two worker processes, against one process.

python -m benchmarks.two_cores DATA
"""

import time

from benchmarks.harness import data_folder
from benchmarks.reading import sample
from labelgap.core.mention import Text
from labelgap.core.settings import Settings
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.drug_cells import DrugCells
from labelgap.run.workers.readers import ReaderPool

# The two take turns, so that a busy moment on the machine slows both alike. The first turn loads the models.
TURNS, REVIEWS_A_TURN = 3, 3_000


def seconds(readers: ReaderPool, texts: list[Text]) -> float:
    began = time.perf_counter()
    assert sum(map(len, readers.read(texts))) == len(texts)
    return time.perf_counter() - began


def main() -> None:
    catalog = Catalog({})
    cells = DrugCells(catalog)
    rows = sample(data_folder(__doc__) / "text/reviews.csv.gz", TURNS * REVIEWS_A_TURN)
    texts = [Text(row["text"], cells.read(row["drug"]).key, row["condition"]) for row in rows]
    both = [ReaderPool(catalog.text_names(), Settings(workers=count, dask_address=None)) for count in (1, 2)]
    first, *later = [[seconds(readers, texts[turn::TURNS]) for readers in both] for turn in range(TURNS)]
    one, two = (len(later) * REVIEWS_A_TURN / sum(times) for times in zip(*later, strict=True))
    print(f"one core {one:.0f} reviews/s, two cores {two:.0f} reviews/s: {two / one:.2f} times")
    print(f"the first {REVIEWS_A_TURN:,}, with the workers' start: {first[0] / first[1]:.2f} times")


if __name__ == "__main__":
    main()
