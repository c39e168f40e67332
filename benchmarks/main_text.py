"""How well and how fast the main text of pages is taken, beside trafilatura where it is installed.

    python -m benchmarks.main_text ARTICLE_PAGES.jsonl.gz [FORUM_PAGES.jsonl.gz]

Articles are those of Zyte's article extraction benchmark (`html`, `gold_text`), and forum pages those of
Harvest (`html`, `gold_posts`). The rules were tuned on the even-numbered pages; the odd ones are held out.
"""

import argparse
import gzip
import importlib
import importlib.util
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from labelgap.sources.extract.main_text import main_text

Extractor = Callable[[str], str]


def load(path: Path) -> list[tuple[str, str]]:
    """Each page's HTML and its right text."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    return [
        (row["html"], row.get("gold_text") or "\n".join(p["text"] for p in row["gold_posts"])) for row in rows
    ]


def four_grams(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(len(words) - 3, bool(words))))


def score(taken: list[str], right: list[str]) -> tuple[float, float, float]:
    """Precision and recall, each the mean over pages, and their F1."""
    pairs = [(four_grams(a), four_grams(b)) for a, b in zip(taken, right, strict=True)]
    precision = fmean((a & b).total() / a.total() for a, b in pairs if a)
    recall = fmean((a & b).total() / b.total() for a, b in pairs if b)
    return precision, recall, 2 * precision * recall / (precision + recall)


def extractors() -> dict[str, Extractor]:
    found: dict[str, Extractor] = {
        "labelgap": lambda html: main_text(html).text,
        "labelgap, no comments": lambda html: main_text(html, comments=False).text,
    }
    if importlib.util.find_spec("trafilatura"):
        extract = importlib.import_module("trafilatura").extract
        found["trafilatura"] = lambda html: extract(html) or ""
        found["trafilatura, no comments"] = lambda html: extract(html, include_comments=False) or ""
    return found


def run(pages: list[tuple[str, str]]) -> dict[str, list[tuple[str, float]]]:
    """Each extractor's text and CPU seconds for each page. They take turns, so all meet the same load."""
    found = extractors()
    results: dict[str, list[tuple[str, float]]] = {name: [] for name in found}
    for html, _ in pages:
        for name, extract in found.items():
            started = time.process_time()
            results[name].append((extract(html), time.process_time() - started))
    return results


def report(name: str, results: list[tuple[str, float]], right: list[str]) -> None:
    taken = [text for text, _ in results]
    milliseconds = 1000 * fmean(seconds for _, seconds in results)
    tuned, (precision, recall, f1) = score(taken[::2], right[::2]), score(taken[1::2], right[1::2])
    print(
        f"  {name:26} held out: P {precision:.3f} R {recall:.3f} F1 {f1:.3f}"
        f"   tuning half: F1 {tuned[2]:.3f}   {milliseconds:5.1f} ms of CPU a page"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    for path in parser.parse_args().files:
        pages = load(path)
        print(f"{path.name}: {len(pages)} pages")
        seconds = {}
        for name, results in run(pages).items():
            report(name, results, [text for _, text in pages])
            seconds[name] = sum(spent for _, spent in results)
        # Not the runs without comments, which come second and find the caches warm.
        if "trafilatura" in seconds:
            print(f"  {seconds['trafilatura'] / seconds['labelgap']:.2f} times as fast")


if __name__ == "__main__":
    main()
