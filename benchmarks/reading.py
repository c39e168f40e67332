"""`labelgap read --fast` against medspaCy with the same dictionary, each as one process from start to end.

python -m benchmarks.reading REVIEWS.csv.gz MEDSPACY_PYTHON
"""

import argparse
import csv
import gzip
import html
import json
import random
from pathlib import Path

from benchmarks.harness import Rows, scratch_home
from labelgap_dictionaries.concepts import load_concepts


def sample(file: Path, count: int) -> Rows:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
        rows = random.Random(0).sample(list(csv.DictReader(lines)), count)
    return [
        {"text": html.unescape(row["text"]), "drug": row["drug"], "condition": row["condition"]}
        for row in rows
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("medspacy_python")
    parser.add_argument("--count", type=int, default=5000)
    options = parser.parse_args()
    wordings = [
        wording for concept in load_concepts().values() for wording in (concept.name, *concept.wordings)
    ]
    with scratch_home(workers="1") as home:
        texts, terms = home.folder / "texts.jsonl", home.folder / "wordings.json"
        texts.write_text("".join(json.dumps(row) + "\n" for row in sample(options.reviews, options.count)))
        terms.write_text(json.dumps(wordings))
        ours = home.run("read", texts, "--fast", "--json")
        theirs = home.run(
            Path(__file__).with_name("reading_medspacy.py"), terms, texts, program=options.medspacy_python
        )
    print(f"labelgap {ours}\nmedspaCy {theirs}\n{theirs.cpu / ours.cpu:.2f} times as fast, by CPU time")


if __name__ == "__main__":
    main()
