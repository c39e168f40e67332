"""How well forum pages are split into posts, and whether other pages are left whole.

    python -m benchmarks.forum_posts FORUM_PAGES.jsonl.gz [OTHER_PAGES.jsonl.gz]...

Forum pages are those of Harvest (`url`, `html`, `gold_posts`). Of its sites in alphabetical order, the first,
third and so on were used for tuning; the others are held out. A post matches a gold post when 80% of the
words of the longer of the two are in both. Gold posts include what they quote, so there are two rows.
"""

import argparse
import datetime
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labelgap.sources.extract.html_tree import parse_html
from labelgap.sources.forums.page import ForumPage
from labelgap.sources.forums.posts import Post
from labelgap.sources.forums.profiles import shipped_profiles

AGREEMENT = 0.8
# The set does not say when each page was fetched. Its newest posts are from this spring.
FETCHED = datetime.date(2020, 6, 1)

Row = dict[str, Any]


def load(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def halves(rows: list[Row]) -> dict[str, list[Row]]:
    hosts = [row["url"].split("/")[2] for row in rows]
    tuning = sorted(set(hosts))[::2]
    return {
        name: [row for row, host in zip(rows, hosts, strict=True) if (host in tuning) == tuned]
        for name, tuned in (("tuning", True), ("held out", False))
    }


def posts_of(row: Row, *, quotes: bool = False, today: datetime.date | None = FETCHED) -> list[Post]:
    page = ForumPage(parse_html(row["html"]), row.get("url"), shipped_profiles(), today)
    thread = page.thread(quotes=quotes)
    return [post for post in thread.posts if words(post.text)] if thread else []


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def matches(posts: list[Post], gold: list[Row]) -> list[tuple[Post, Row]]:
    """One to one."""
    free = [(words(post["text"]), post) for post in gold]
    pairs = []
    for post in posts:
        own = words(post.text)
        for place, (theirs, right) in enumerate(free):
            if (own & theirs).total() >= AGREEMENT * max(own.total(), theirs.total()):
                pairs.append((post, right))
                del free[place]
                break
    return pairs


def score(rows: Iterable[Row], *, quotes: bool, today: datetime.date | None = FETCHED) -> dict[str, float]:
    """Over all posts together. Dates and authors are shares of the matched posts."""
    found, wanted, matched = 0, 0, []
    for row in rows:
        posts = posts_of(row, quotes=quotes, today=today)
        gold = [post for post in row["gold_posts"] if words(post["text"] or "")]
        found, wanted = found + len(posts), wanted + len(gold)
        matched += [post for post, _ in matches(posts, gold)]
    return {
        "precision": len(matched) / max(found, 1),
        "recall": len(matched) / wanted,
        "F1": 2 * len(matched) / (found + wanted),
        "dated": sum(post.date is not None for post in matched) / max(len(matched), 1),
        "with author": sum(bool(post.author) for post in matched) / max(len(matched), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("forums", type=Path)
    parser.add_argument("others", nargs="*", type=Path)
    arguments = parser.parse_args()
    for half, rows in halves(load(arguments.forums)).items():
        for name, quotes, today in (
            ("quotes kept", True, FETCHED),
            ("quotes left out", False, FETCHED),
            ("quotes kept, day of fetching unknown", True, None),
        ):
            figures = score(rows, quotes=quotes, today=today)
            print(f"{half}, {name}: " + ", ".join(f"{key} {100 * n:.1f}" for key, n in figures.items()))
    for path in arguments.others:
        rows, started = load(path), time.process_time()
        split = [row.get("url") for row in rows if posts_of(row)]
        milliseconds = 1000 * (time.process_time() - started) / len(rows)
        print(f"{path.name}: {len(split)} of {len(rows)} split, {milliseconds:.0f} ms of CPU a page")
        print("".join(f"  {url}\n" for url in split), end="")


if __name__ == "__main__":
    main()
