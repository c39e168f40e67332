"""How long `ask` takes once the documents are read, in a home with all the reviews and the current labels.

It also asks which of ten drugs is behind some effects that each have a textbook answer.

python -m benchmarks.asking DATA
"""

import sys
import time
from pathlib import Path
from statistics import median

import httpx

from benchmarks.harness import Home, data_folder, scratch_home

TEN = (
    *("Lipitor", "lisinopril", "amlodipine", "metoprolol", "metformin"),
    *("omeprazole", "levothyroxine", "warfarin", "gabapentin", "sertraline"),
)
SIZES = {"one drug": TEN[:1], "ten drugs": TEN}
# Model-labelled. No weight was fitted to them.
TEXTBOOK = {
    "dry cough": "lisinopril",
    "angioedema": "lisinopril",
    "high potassium": "lisinopril",
    "swollen ankles": "amlodipine",
    "gum overgrowth": "amlodipine",
    "muscle aches": "Lipitor",
    "rhabdomyolysis": "Lipitor",
    "diarrhea": "metformin",
    "lactic acidosis": "metformin",
    "slow heart rate": "metoprolol",
    "cold hands": "metoprolol",
    "bleeding": "warfarin",
    "skin necrosis": "warfarin",
    "drowsiness": "gabapentin",
    "unsteady walking": "gabapentin",
    "low libido": "sertraline",
    "low sodium": "sertraline",
    "low magnesium": "omeprazole",
    "palpitations": "levothyroxine",
    "heat intolerance": "levothyroxine",
}
_IN_PYTHON = """
import sys, time, labelgap
for _ in range(2):
    began = time.perf_counter()
    labelgap.ask(sys.argv[1:], "headache", offline=True)
print(f"{1000 * (time.perf_counter() - began):6.0f} ms")
"""


def prepare(home: Home, data: Path) -> None:
    home.prepare(data)
    home.run("import", "labels", data / "labels/current")
    home.run("import", "documents", data / "text/reviews.csv.gz")
    print(f"{'reading the documents (screen)':44}{home.run('screen', *TEN)}")


def in_the_terminal(home: Home) -> None:
    """The first question on ten drugs finds one of them counted already."""
    for size, drugs in SIZES.items():
        for case, effect in (("the first question", "hair loss"), ("another effect", "nausea")):
            print(f"{f'{size}, {case}':44}{home.run('ask', *drugs, '--effect', effect, '--offline')}")
        again = home.run("-c", _IN_PYTHON, *drugs, program=sys.executable).out
        print(f"{f'{size}, again in Python':44}{again}", end="")


def over_http(home: Home) -> None:
    with home.serving() as client:
        places = {effect: ranking(client, TEN, effect).index(drug) + 1 for effect, drug in TEXTBOOK.items()}
        for size, drugs in SIZES.items():
            first, second, *later = (1000 * timed(client, drugs, "dizziness") for _ in range(22))
            times = f"{first:.0f} ms, then {second:.0f} ms, then a median of {median(later):.0f} ms"
            print(f"{f'{size} over HTTP, another effect':44}{times}")
    missed = {effect: place for effect, place in places.items() if place > 1}
    print(f"The textbook drug is first for {len(places) - len(missed)} of {len(places)}. Not for {missed}")


def reply(client: httpx.Client, drugs: tuple[str, ...], effect: str) -> httpx.Response:
    return client.get(
        "/api/ask", params={"drug": drugs, "effect": effect, "offline": True}
    ).raise_for_status()


def ranking(client: httpx.Client, drugs: tuple[str, ...], effect: str) -> list[str]:
    return [each["drug"] for each in reply(client, drugs, effect).json()["drugs"]]


def timed(client: httpx.Client, drugs: tuple[str, ...], effect: str) -> float:
    began = time.perf_counter()
    reply(client, drugs, effect)
    return time.perf_counter() - began


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home() as home:
        prepare(home, data)
        in_the_terminal(home)
        over_http(home)


if __name__ == "__main__":
    main()
