"""Model-labelled real text. The files here hold only ids and offsets, and are joined to the public data."""

import csv
import gzip
import html
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal, NamedTuple, cast
from zlib import crc32

from labelgap.sources.cleaning.text import clean
from labelgap.sources.extract.main_text import main_text
from labelgap_dictionaries.tables import rows
from labelgap_training.data import required
from labelgap_training.relevance.texts import json_lines

Span = tuple[int, int]
Split = Literal["train", "dev", "blind"]
# The letters of a harm, and of what is scored neither way.
HARMS, UNSCORED = "AW", "UP"


class PublicText(NamedTuple):
    id: str
    text: str
    # What a review is of, and what that was taken for.
    product: str | None = None
    condition: str | None = None


@dataclass(frozen=True, slots=True)
class LabelledText:
    """One text, or one passage of it, as seen from one drug."""

    collection: str
    source: PublicText
    split: Split
    # The stretch that was labelled.
    passage: Span
    drug: str
    names: tuple[Span, ...]
    # Each candidate with its letter, which README.md explains.
    labels: tuple[tuple[int, int, str], ...]


def labelled_texts(data: Path, collection: str) -> Iterator[LabelledText]:
    """A text that is no longer the one that was labelled is left out, since the offsets would not fit."""
    texts = {(text.id, f"{crc32(text.text.encode()):08x}"): text for text in COLLECTIONS[collection](data)}
    for id_, checksum, split, passage, drug, names, labels in rows(files(__name__) / f"{collection}.txt", 7):
        if text := texts.get((id_, checksum)):
            yield LabelledText(
                collection,
                text,
                cast(Split, split),
                _span(passage) if passage else (0, len(text.text)),
                drug,
                tuple(map(_span, names.split())),
                tuple((*_span(label[:-1]), label[-1]) for label in labels.split()),
            )


def _span(written: str) -> Span:
    start, end = written.split("-")
    return int(start), int(end)


def _abstracts(data: Path) -> Iterator[PublicText]:
    corpus = required(data / "corpora" / "bc5cdr" / "CDR_TrainingSet.PubTator.txt")
    for record in corpus.read_text(encoding="utf-8").strip().split("\n\n"):
        (pmid, _, title), (_, _, abstract) = (line.split("|", 2) for line in record.splitlines()[:2])
        yield PublicText(pmid, f"{title}\n{abstract}")
    for name in ("abstracts_mesh", "abstracts"):
        for row in json_lines(data / "text" / f"{name}.jsonl.gz"):
            yield PublicText(row["pmid"], f"{row['title']}\n{row['abstract'] or ''}".strip())


def _reviews(data: Path) -> Iterator[PublicText]:
    for row in _table(data / "text" / "reviews.csv.gz"):
        yield PublicText(row["id"], html.unescape(row["text"]), row["drug"], html.unescape(row["condition"]))


def _slimming(data: Path) -> Iterator[PublicText]:
    for row in _table(data / "text" / "reviews_weightloss.csv.gz"):
        yield PublicText(
            row["rev_ID"], html.unescape(row["review"]).strip('"'), row["drugName"], row["condition"]
        )


def _pages(data: Path) -> Iterator[PublicText]:
    for name in ("drug_pages", "news"):
        for row in json_lines(data / "text" / f"{name}.jsonl.gz"):
            yield PublicText(row["id"], clean(row["text"] if "text" in row else main_text(row["html"]).text))


def _forums(data: Path) -> Iterator[PublicText]:
    for page, row in enumerate(json_lines(data / "text" / "forum_pages.jsonl.gz")):
        yield from (PublicText(f"{page}/{n}", post["text"] or "") for n, post in enumerate(row["gold_posts"]))


def _diabetes(data: Path) -> Iterator[PublicText]:
    for row in json_lines(data / "text" / "diabetes_threads.jsonl.gz"):
        posts = [row["question"], *row["answers"]]
        yield from (PublicText(f"{row['thread']}/{n}", post) for n, post in enumerate(posts))


def _ozempic(data: Path) -> Iterator[PublicText]:
    for thread, row in enumerate(json_lines(data / "text" / "ozempic_threads.jsonl.gz")):
        posts = [f"{row['title']}\n{row['text'] or ''}", *(comment["text"] for comment in row["comments"])]
        yield from (PublicText(f"{thread}/{n}", post) for n, post in enumerate(posts))


def _table(file: Path) -> Iterator[dict[str, str]]:
    with gzip.open(required(file), "rt", encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines)


COLLECTIONS: dict[str, Callable[[Path], Iterator[PublicText]]] = {
    "abstracts": _abstracts,
    "reviews": _reviews,
    "slimming": _slimming,
    "pages": _pages,
    "forums": _forums,
    "diabetes": _diabetes,
    "ozempic": _ozempic,
}
