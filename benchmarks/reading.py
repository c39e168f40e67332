"""Reviews read per second of one core, against medspaCy with the same dictionary.

python -m benchmarks.reading REVIEWS.csv.gz MEDSPACY_PYTHON
"""

import argparse
import csv
import gzip
import html
import json
import random
import subprocess
import time
from pathlib import Path

from labelgap.core.mention import Text
from labelgap.drugs.catalog import Catalog
from labelgap.models.tagger import load_reader
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger.reader import TaggerReader
from labelgap_dictionaries.concepts import load_concepts

# The two take turns, so that a busy moment on the machine slows both alike.
TURN = 50


def sample(file: Path, count: int, catalog: Catalog) -> list[Text]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
        rows = random.Random(0).sample(list(csv.DictReader(lines)), count)
    drugs = [drug.key if (drug := catalog.lookup(row["drug"])) else row["drug"].lower() for row in rows]
    return [
        Text(html.unescape(row["text"]), drug, row["condition"])
        for row, drug in zip(rows, drugs, strict=True)
    ]


def our_seconds(reader: TaggerReader, texts: list[Text]) -> float:
    started = time.process_time()
    reader.read(texts)
    return time.process_time() - started


def their_seconds(medspacy: "subprocess.Popen[str]", texts: list[Text]) -> float:
    assert medspacy.stdout
    print(json.dumps([text.text for text in texts]), file=medspacy.stdin, flush=True)
    return float(medspacy.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("medspacy_python")
    parser.add_argument("--count", type=int, default=2000)
    options = parser.parse_args()
    catalog = Catalog({})
    reader = load_reader(DrugFinder(catalog.text_names()))
    texts = sample(options.reviews, TURN + options.count, catalog)
    wordings = [
        wording for concept in load_concepts().values() for wording in (concept.name, *concept.wordings)
    ]
    command = [options.medspacy_python, str(Path(__file__).with_name("reading_medspacy.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as medspacy:
        print(json.dumps(wordings), file=medspacy.stdin)
        turns = [texts[start : start + TURN] for start in range(0, len(texts), TURN)]
        _warm_up, *timed = [(our_seconds(reader, turn), their_seconds(medspacy, turn)) for turn in turns]
    ours, theirs = (options.count / sum(seconds) for seconds in zip(*timed, strict=True))
    print(
        f"labelgap {ours:.0f} reviews/s, medspaCy {theirs:.0f} reviews/s: {ours / theirs:.2f} times as fast"
    )


if __name__ == "__main__":
    main()
