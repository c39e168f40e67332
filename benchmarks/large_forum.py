"""Import and screen a forum the size of Liu and Chen's: 185,000 posts with 1.35 million sentences.

python -m benchmarks.large_forum DATA

The posts are real sentences in a seeded random order. Half of the threads are talk from DiabetesDaily.
The other half name one of the 100 most reviewed drugs in their title and draw on its reviews, so all their
posts must be read.
"""

import html
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import data_folder, json_lines, reviews, scratch_home
from labelgap.reading.text.sentences import sentences

POSTS, SENTENCES = 185_000, 1_350_000
POSTS_A_THREAD, DRUGS, AUTHORS = 10, 100, 50_000


def split(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def posts(data: Path) -> Iterator[dict[str, str]]:
    threads, rows = json_lines(data / "text/diabetes_threads.jsonl.gz"), reviews(data)
    talk = [sentence for thread in threads for answer in thread["answers"] for sentence in split(answer)]
    counts = dict(Counter(row["drug"] for row in rows).most_common(DRUGS))
    said: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row["drug"] in counts:
            said[row["drug"]] += split(html.unescape(row["text"]))
    chance = random.Random(0)
    lengths = Counter(chance.choices(range(POSTS), k=SENTENCES - POSTS))
    for thread in range(POSTS // POSTS_A_THREAD):
        (drug,) = chance.choices(list(counts), list(counts.values()))
        title, pool = (f"Anyone on {drug}?", said[drug]) if thread % 2 else (f"Thread {thread}", talk)
        for post in range(thread * POSTS_A_THREAD, (thread + 1) * POSTS_A_THREAD):
            text = " ".join(chance.choices(pool, k=1 + lengths[post]))
            yield {
                "id": str(post),
                "title": title,
                "author": f"member{chance.randrange(AUTHORS)}",
                "text": text,
            }


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home(workers="2") as home:
        home.prepare(data)
        imported = home.load(posts(data))
        print(f"import {imported}  {imported.out.strip()}", flush=True)
        screened = home.run("screen", "--json")
        print(f"screen {screened}  {json.loads(screened.out)['drugs']} drugs")
    print(f"together {(imported.wall + screened.wall) / 60:.1f} minutes")


if __name__ == "__main__":
    main()
