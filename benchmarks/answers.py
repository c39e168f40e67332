"""How long an answer takes that needs no work, in a home with the FDA's lists and all the reviews.

python -m benchmarks.answers DATA
"""

import time
from statistics import median

import httpx

from benchmarks.harness import Home, data_folder, scratch_home

FIND = ("find", "Lipitor", "--offline")
ROUTE = "/api/drugs/Lipitor/unrecognized?offline=true"


def command(home: Home, *arguments: str) -> None:
    costs = sorted((home.run(*arguments) for _ in range(7)), key=lambda cost: cost.wall)
    print(f"{' '.join(arguments):32}{costs[3]}")


def over_http(home: Home) -> None:
    with home.serving() as client:
        size = len(client.get(ROUTE).raise_for_status().content)
        # A new server spends its first seconds loading name tables in the background.
        time.sleep(5)
        seconds = median(timed(client) for _ in range(200))
    print(f"{'a stored result over HTTP':32}{1000 * seconds:6.1f} ms ({size / 1000:.0f} KB)")


def timed(client: httpx.Client) -> float:
    began = time.perf_counter()
    client.get(ROUTE).raise_for_status()
    return time.perf_counter() - began


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home() as home:
        home.prepare(data)
        home.run("import", "documents", data / "text/reviews.csv.gz")
        print(f"{'the first find':32}{home.run(*FIND)}\nMedians:")
        command(home, "--help")
        command(home, *FIND)
        command(home, *FIND, "--json")
        over_http(home)


if __name__ == "__main__":
    main()
