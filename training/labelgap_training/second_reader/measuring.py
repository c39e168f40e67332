"""Score what `find` would count against the model-labelled texts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from labelgap.run.annotating import ReadMention, ReadText, annotate_rows, rows_of_values
from labelgap.run.resources import Resources
from labelgap_training.labelled import HARMS, UNSCORED, LabelledText, Span, Split, labelled_texts

SETS = {
    "abstracts": ("abstracts",),
    "reviews": ("reviews", "slimming"),
    "pages and posts": ("pages", "forums", "diabetes", "ozempic"),
}


def measure(data: Path, split: Split, resources: Resources, *, fast: bool) -> Iterator[dict[str, object]]:
    """A line for each kind of text. A claim is a distinct effect in one text, for one drug."""
    for name, collections in SETS.items():
        texts = [text for c in collections for text in labelled_texts(data, c) if text.split == split]
        counts: Counter[str] = Counter()
        for text, read in zip(texts, _read(texts, resources, fast), strict=True):
            counts.update(outcome for outcome, _ in outcomes(text, read, resources))
        right = counts["named"] + counts["unnamed"]
        precision, recall = _share(right, counts["extra"]), _share(counts["found"], counts["missed"])
        yield {
            "set": name,
            "texts": len(texts),
            "claims": counts["found"] + counts["missed"],
            "precision": precision,
            "recall": recall,
            "f1": round(2 * precision * recall / (precision + recall or 1), 1),
            "named": _share(counts["named"], counts["unnamed"]),
        }


def outcomes(text: LabelledText, read: ReadText, resources: Resources) -> Iterator[tuple[str, Span]]:
    """Each counted effect as "named", "unnamed" or "extra", and each true one as "found" or "missed"."""
    drug, (low, high) = resources.drug_key(text.drug), text.passage
    counted: dict[str, list[ReadMention]] = defaultdict(list)
    for mention in read.mentions:
        if mention.counted and mention.drug == drug and low <= mention.start < high:
            counted[mention.effect_id].append(mention)
    harms, unscored = ([label[:2] for label in text.labels if label[2] in kind] for kind in (HARMS, UNSCORED))
    for effect_id, mentions in counted.items():
        if _touch(mentions, harms):
            yield (
                "unnamed" if effect_id.startswith("words:") else "named",
                (mentions[0].start, mentions[0].end),
            )
        elif not _touch(mentions, unscored):
            yield "extra", (mentions[0].start, mentions[0].end)
    every = [mention for mentions in counted.values() for mention in mentions]
    for spans in _by_effect(text, harms, resources):
        yield "found" if _touch(every, spans) else "missed", spans[0]


def row_of(text: LabelledText) -> dict[str, str | None]:
    source = text.source
    return {"text": source.text, "drug": source.product, "condition": source.condition, "query": text.drug}


def _read(texts: Sequence[LabelledText], resources: Resources, fast: bool) -> list[ReadText]:
    """A page has many labelled passages, and is read once for each drug."""
    rows = {(text.source, text.drug): row_of(text) for text in texts}
    read = dict(
        zip(rows, annotate_rows(rows_of_values(rows.values()), resources, {}, fast=fast), strict=True)
    )
    return [read[text.source, text.drug] for text in texts]


def _by_effect(text: LabelledText, spans: Sequence[Span], resources: Resources) -> list[list[Span]]:
    groups = defaultdict(list)
    meanings = resources.normaliser.effects([text.source.text[start:end].lower() for start, end in spans])
    for span, effects in zip(spans, meanings, strict=True):
        groups[frozenset(map(resources.vocabulary.base, effects)) or span].append(span)
    return list(groups.values())


def _touch(mentions: Sequence[ReadMention], spans: Sequence[Span]) -> bool:
    return any(m.start < end and start < m.end for m in mentions for start, end in spans)


def _share(part: int, rest: int) -> float:
    return round(100 * part / (part + rest or 1), 1)
