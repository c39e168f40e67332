"""Annotate a file's documents without storing them. For `labelgap read`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from labelgap.core import limits
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.mention import Effect, Mention, Text
from labelgap.reading.annotated import Annotated
from labelgap.relevance.judgement import Judgement
from labelgap.run.resources import Resources
from labelgap.sources.extract.main_text import main_text
from labelgap.sources.files import BadRow, Row, table_rows
from labelgap.sources.files.columns import USUAL_NAMES

COLUMNS = {field: USUAL_NAMES[field].split(", ") for field in ("id", "text", "html", "drug", "condition")}
COLUMNS["text"] += ["abstract", "review"]
COLUMNS["query"] = ["query"]
ROWS_AT_ONCE = 5_000


@dataclass(frozen=True, slots=True)
class _Input:
    id: object
    text: Text
    query: str | None = None
    from_html: bool = False
    error: str | None = None


def annotate_file(path: Path, resources: Resources) -> Iterator[dict[str, Any]]:
    """One result for each row, in order. A row that cannot be read has an `error`."""
    rows = table_rows(path, COLUMNS, required=["text", "html"])
    while inputs := [_input(row, resources) for row in islice(rows, ROWS_AT_ONCE)]:
        annotated = resources.annotate([entry.text for entry in inputs])
        asked = [(text.about(e.query), e.query) for text, e in zip(annotated, inputs, strict=True) if e.query]
        judgements = iter(resources.relevance.judge(asked) if asked else ())
        for entry, text in zip(inputs, annotated, strict=True):
            yield _result(entry, text.about(None), next(judgements) if entry.query else None)


def _input(row: Row | BadRow, resources: Resources) -> _Input:
    if isinstance(row, BadRow):
        return _Input(None, Text(""), error=str(row))
    id_ = row.values.get("id", row.number)
    from_html = not row.text("text") and bool(row.text("html"))
    try:
        body = _within_limit(row.text("html" if from_html else "text"))
        text = resources.text(
            main_text(body).text if from_html else body, row.text("drug"), row.text("condition") or None
        )
    except BadInput as error:
        return _Input(id_, Text(""), error=f"{row.file}, row {row.number}: {error}")
    return _Input(id_, text, resources.drug_key(row.text("query")) or text.drug, from_html)


def _within_limit(body: str) -> str:
    if len(body) > limits.PAGE_BYTES:
        raise LimitExceeded(f"It is larger than the limit of {limits.PAGE_BYTES // limits.MB} MB a page.")
    return body


def _result(entry: _Input, annotated: Annotated, judgement: Judgement | None) -> dict[str, Any]:
    text, reading = annotated.text.text, annotated.reading
    result: dict[str, Any] = {
        "id": entry.id,
        "relevant": judgement and judgement.relevant,
        "severity": judgement and judgement.severity,
        "reasons": judgement.reasons if judgement else (),
        "reporter": reading.reporter,
        "drugs": [
            {"start": d.start, "end": d.end, "text": text[d.start : d.end], "drug": d.drug}
            for d in reading.drugs
        ],
        "mentions": [_mention(text, mention, effect) for mention, effect in annotated.effects()],
    }
    if entry.from_html:
        result["text"] = text
    if entry.error:
        result["error"] = entry.error
    return result


def _mention(text: str, mention: Mention, effect: Effect) -> dict[str, Any]:
    return {
        "start": mention.start,
        "end": mention.end,
        "text": text[mention.start : mention.end],
        "effect": effect.name,
        "effect_id": effect.id,
        "drug": mention.drug,
        "role": mention.role,
        "reporter": mention.reporter,
        "confidence": round(mention.confidence, 3),
        "withdrawal": mention.withdrawal,
        "cue": mention.cue and text[slice(*mention.cue)],
        "dose": mention.dose,
        "onset": mention.onset,
        "dechallenge": mention.dechallenge,
        "rechallenge": mention.rechallenge,
    }
