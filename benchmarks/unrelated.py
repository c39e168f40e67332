"""How much a million unrelated documents slow `find` on a small drug, and how long `forget` locks them.

python -m benchmarks.unrelated DATA

Both homes hold the drug's real reviews. In one, they lie evenly among a million reviews of other drugs: the
real ones, over and over under new keys. Each `find` is timed in both homes by turns.
"""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from statistics import median

from benchmarks.harness import Cost, Home, Rows, data_folder, reviews, scratch_home
from labelgap.core.document import Document, Kind
from labelgap.core.settings import Settings
from labelgap.store.documents import IMPORTED
from labelgap.store.store import Store

UNRELATED, OWN, ROUNDS = 1_000_000, 100, 3


def fill(home: Home, own: Rows, others: Rows, unrelated: int) -> None:
    store, endless = Store(Settings(home=home.folder / "home")), cycle(others)
    for number, review in enumerate(own):
        rows = enumerate([review, *islice(endless, unrelated // len(own))])
        documents = [Document(f"{number}:{n}", Kind.REVIEW, r["text"], product=r["drug"]) for n, r in rows]
        store.documents.add(documents, IMPORTED)
    store.database.close()


def finds(home: Home) -> dict[str, Cost]:
    for table in ("run", "reading", "wording", "derived"):
        home.sql(f"DELETE FROM {table}")
    find = ("find", "Lipitor", "--offline", "--json")
    return {"first": home.run(*find), "refreshed": home.run(*find, "--refresh"), "stored": home.run(*find)}


def longest_lock(home: Home, *command: str) -> float:
    """The longest that another writer had to wait, in seconds."""
    longest = 0.0
    with closing(sqlite3.connect(home.database, timeout=600)) as writer, ThreadPoolExecutor() as threads:
        running = threads.submit(home.run, *command)
        while not running.done():
            began = time.perf_counter()
            writer.executescript("BEGIN IMMEDIATE; ROLLBACK")
            longest = max(longest, time.perf_counter() - began)
            time.sleep(0.05)
    print(f"{command[0]} {running.result()}", end=", ")
    return longest


def main() -> None:
    data = data_folder(__doc__)
    rows = reviews(data)
    own = [row for row in rows if row["drug"].startswith("Lipitor")][:OWN]
    others = [
        r for r in rows if not any(n in f"{r['drug']} {r['text']}".lower() for n in ("lipitor", "atorva"))
    ]
    with scratch_home() as small, scratch_home() as large:
        for home, unrelated in ((small, 0), (large, UNRELATED)):
            home.prepare(data)
            fill(home, own, others, unrelated)
        rounds = [(finds(small), finds(large)) for _ in range(ROUNDS)]
        for kind in rounds[0][0]:
            for clock in ("wall", "cpu"):
                alone, among = (median(getattr(r[side][kind], clock) for r in rounds) for side in (0, 1))
                slower = among / alone - 1
                print(f"{kind:10}{clock:5}{alone:6.2f} s alone, {among:6.2f} s among them: {slower:+.0%}")
        for home in (small, large):
            waited = longest_lock(home, "forget", "post", "0:0")
            print(f"keeping writers out of {home.megabytes():.0f} MB for {waited:.1f} s")


if __name__ == "__main__":
    main()
