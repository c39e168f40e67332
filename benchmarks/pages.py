"""How long the workbench's pages take with all the reviews stored, at rest and while a run is reading.

python -m benchmarks.pages DATA
"""

import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median, quantiles

import httpx

from benchmarks.harness import data_folder, scratch_home

# The most reviewed drug is shown while other much reviewed ones are read.
SHOWN, READ = "Lexapro", ("Cymbalta", "lisinopril", "Effexor")
ROUNDS = 60


def routes(client: httpx.Client) -> dict[str, str]:
    stored = f"/api/drugs/{SHOWN}/unrecognized?offline=true"
    largest = max(client.get(stored).raise_for_status().json()["findings"], key=lambda f: f["reports"])
    return {
        "search": "/",
        "drug": f"/drugs/{SHOWN}",
        "finding": f"/drugs/{SHOWN}/findings/{largest['effect_id']}",
        "passages": f"/drugs/{SHOWN}/passages",
        "set aside": f"/drugs/{SHOWN}/set-aside",
        "stored result": stored,
    }


def measure(client: httpx.Client, paths: dict[str, str], goes_on: Callable[[int], bool]) -> None:
    taken, rounds = defaultdict(list), 0
    while goes_on(rounds):
        rounds += 1
        for name, path in paths.items():
            began = time.perf_counter()
            client.get(path).raise_for_status()
            taken[name].append(1000 * (time.perf_counter() - began))
    for name, times in taken.items():
        slow = quantiles(times, n=20)[-1]
        print(f"  {name:14} median {median(times):4.0f} ms, 95th percentile {slow:4.0f} ms")
    print(f"  {rounds} requests each")


def while_reading(client: httpx.Client, paths: dict[str, str]) -> None:
    started = (client.post("/api/runs", json={"drug": drug, "offline": True}) for drug in READ)
    runs = [reply.raise_for_status().json()["id"] for reply in started]

    def reading(_rounds: int) -> bool:
        return any(
            client.get(f"/api/runs/{run}/progress").json()["run"]["status"] == "running" for run in runs
        )

    measure(client, paths, reading)


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home() as home:
        home.prepare(data)
        home.run("import", "documents", data / "text/reviews.csv.gz")
        home.run("find", SHOWN, "--offline", "--label", data / "labels/dailymed/lexapro.html")
        with home.serving() as client:
            paths = routes(client)
            print("At rest:")
            measure(client, paths, lambda rounds: rounds < ROUNDS)
            print("While runs are reading:")
            while_reading(client, paths)


if __name__ == "__main__":
    main()
