"""How many counted mentions are lost by reading only part of each long web page.

python -m benchmarks.page_focus DATA

Each page is read whole and in part, for each of the three drugs that it names most. The pages and news
stories are those outside the scoring cases. They hold few reports, so real reviews are also run together as
pages. Two mentions are the same if they overlap.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import data_folder, json_lines, reviews
from labelgap.core.mention import Text
from labelgap.core.settings import Settings
from labelgap.findings.tally import why_not_counted
from labelgap.relevance.focus import LONG_PAGE, Span, worth_reading
from labelgap.run.resources import Resources
from labelgap.sources.cleaning.text import clean, under_title
from labelgap.sources.extract.main_text import main_text

DRUGS_A_PAGE, REVIEWS_A_PAGE = 3, 40
REVIEWED = ("Lipitor", "Lexapro", "Ambien", "Chantix")


def pages(data: Path) -> dict[str, list[str]]:
    lines = (data / "cases/pages.relevance.jsonl").read_text(encoding="utf-8").splitlines()
    scored = {json.loads(line)["id"] for line in lines}
    fetched, news = (
        [row for row in json_lines(data / "text" / file) if row["id"] not in scored]
        for file in ("drug_pages.jsonl.gz", "news.jsonl.gz")
    )
    rows = reviews(data)
    said = {name: [clean(row["text"]) for row in rows if row["drug"] == f"{name} Oral"] for name in REVIEWED}
    return {
        "drug pages": [
            under_title(p.title, clean(p.text)) for p in (main_text(row["html"]) for row in fetched)
        ],
        "news": [under_title(row["title"], clean(row["text"])) for row in news],
        "reviews as pages": [
            "\n".join([f"{name} reviews", *said[name][:REVIEWS_A_PAGE]]) for name in REVIEWED
        ],
    }


def counted(text: Text, drug: str, resources: Resources) -> Iterator[Span]:
    """The span of each mention that a run would count."""
    [read] = resources.checked([(resources.annotate([text])[0], drug)])
    relevant = resources.relevance.judge([(read, drug)])[0].relevant
    for mention, effect in read.effects():
        vague = resources.normaliser.is_vague(effect)
        if not why_not_counted(read, mention, effect, drug, relevant=relevant, vague=vague):
            yield mention.start, mention.end


def compare(page: str, drug: str, resources: Resources) -> Counter[str]:
    text = resources.text(page, None, None)
    names = resources.readers.finder.find(text.text)
    focused = replace(text, focus=worth_reading(text.text, drug, names, resources.vocabulary))
    whole = set(counted(text, drug, resources))
    part = set(counted(focused, drug, resources)) if focused.focus else whole
    total = Counter({"pairs of page and drug": 1, "characters": len(page)})
    total["characters read"] = sum(end - start for start, end in focused.focus) or len(page)
    total["mentions when read whole"] = len(whole)
    total["gained"] = len(unmatched(part, whole))
    for start, _ in unmatched(whole, part):
        last_named = next((name.drug for name in reversed(names) if name.start < start), drug)
        unread = "lost unread" if last_named == drug else "lost unread after another drug's name"
        total["lost though read" if focused.in_focus(start) else unread] += 1
    return total


def unmatched(spans: set[Span], others: set[Span]) -> list[Span]:
    return [(start, end) for start, end in spans if not any(a < end and start < b for a, b in others)]


def main() -> None:
    data = data_folder(__doc__)
    with TemporaryDirectory() as home:
        resources = Resources(Settings(home=Path(home), workers=1))
        for kind, texts in pages(data).items():
            total: Counter[str] = Counter()
            for page in (page for page in texts if len(page) > LONG_PAGE):
                named = Counter(name.drug for name in resources.readers.finder.find(page))
                for drug, _ in named.most_common(DRUGS_A_PAGE):
                    total.update(compare(page, drug, resources))
            print(f"{kind}: {', '.join(f'{count:,} {name}' for name, count in total.items())}")


if __name__ == "__main__":
    main()
