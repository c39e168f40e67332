"""Read texts without storing them, for `read`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from labelgap.core import limits
from labelgap.core.document import Reporter
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.mention import Answer, Mention, Role, Text
from labelgap.findings.tables import FlatRow
from labelgap.findings.tally import CIRCUMSTANCES, why_not_counted
from labelgap.reading.annotated import Annotated, wording
from labelgap.reading.second.revision import merged
from labelgap.relevance.judgement import ABSENT, Judgement
from labelgap.run.resources import Resources
from labelgap.sources.extract.main_text import main_text
from labelgap.sources.files import BadRow, Row, table_rows
from labelgap.sources.files.columns import USUAL_NAMES

COLUMNS = {field: USUAL_NAMES[field].split(", ") for field in ("id", "text", "html", "drug", "condition")}
COLUMNS["text"] += ["abstract", "review"]
COLUMNS["query"] = ["query"]
ROWS_AT_ONCE = 5_000


class NamedDrug(BaseModel):
    start: int
    end: int
    text: str
    drug: str = Field(description="Its ingredients, or the words in lower case if the tables lack it.")


class ReadMention(BaseModel):
    """Some words that name an effect, and what the text says of them."""

    start: int
    end: int
    text: str
    effect: str
    effect_id: str
    drug: str | None
    role: Role
    answer: Answer | None = Field(description="The second reader's, if it was asked.")
    counted: bool | None = Field(
        description="`find` would count it as a report on `drug`. Null if that drug was not asked about."
    )
    reporter: Reporter
    confidence: float
    withdrawal: bool
    cue: str | None = Field(description="The words that deny it.")
    dose: str | None
    onset: str | None
    dechallenge: bool
    rechallenge: bool


class ReadText(BaseModel):
    """All that was found in one text."""

    id: Any
    relevant: bool | None = Field(description="It names a side effect of `query`. Null without one.")
    severity: str | None
    reasons: list[str]
    reporter: Reporter
    drugs: list[NamedDrug]
    mentions: list[ReadMention]
    text: str | None = Field(default=None, description="Only for `html`: the text that was taken from it.")
    error: str | None = Field(default=None, description="Only for a row that could not be read.")

    def rows(self) -> list[FlatRow]:
        return [{"id": self.id} | mention.model_dump(mode="json") for mention in self.mentions]


@dataclass(frozen=True, slots=True)
class _Input:
    id: object
    text: Text
    query: str | None = None
    from_html: bool = False
    error: str | None = None


class _View(NamedTuple):
    """A text as seen from one drug."""

    annotated: Annotated
    judgement: Judgement


def rows_of_file(path: Path) -> Iterator[Row | BadRow]:
    return table_rows(path, COLUMNS, required=["text", "html"])


def rows_of_values(values: Iterable[object]) -> Iterator[Row | BadRow]:
    """Each value is a text, or a mapping with the columns that a file would have."""
    for number, value in enumerate(values, start=1):
        given = {"text": value} if isinstance(value, str) else value if isinstance(value, Mapping) else {}
        # pandas has NaN, which differs from itself, for an empty cell.
        cells = {str(name).lower(): cell if cell == cell else None for name, cell in given.items()}
        named = {
            field: cells[name] for field, names in COLUMNS.items() for name in names[::-1] if name in cells
        }
        if named.keys() & {"text", "html"}:
            yield Row("The input", number, named)
        else:
            yield BadRow("The input", number, "It is neither a text nor a row with `text` or `html`.")


def annotate_rows(
    rows: Iterable[Row | BadRow], resources: Resources, defaults: Mapping[str, str | None], *, fast: bool
) -> Iterator[ReadText]:
    """One result for each row, in order. A row that cannot be read has an `error`."""
    rows = iter(rows)
    while inputs := [_input(row, resources, defaults) for row in islice(rows, ROWS_AT_ONCE)]:
        texts = resources.annotate([entry.text for entry in inputs])
        drugs = [_drugs(text, entry.query, fast) for text, entry in zip(texts, inputs, strict=True)]
        asked = [(text, drug) for text, own in zip(texts, drugs, strict=True) for drug in own]
        seen = [text.about(drug) for text, drug in asked] if fast else resources.checked(asked)
        judgements = resources.relevance.judge(
            [(text, drug) for text, (_, drug) in zip(seen, asked, strict=True)]
        )
        views = map(_View, seen, judgements)
        for entry, text, own in zip(inputs, texts, drugs, strict=True):
            yield _result(entry, text.about(None), dict(zip(own, views, strict=False)), resources)


def _drugs(annotated: Annotated, query: str | None, fast: bool) -> list[str]:
    """Those to judge a text for: the ones it is asked or known to be about, or else all that it names."""
    if annotated.text.listed or query:
        own = annotated.text.listed or [annotated.text.drug]
        return list(dict.fromkeys(filter(None, [query, *own])))
    mentions = annotated.reading.mentions
    blamed = (annotated.drug_of(mention) for mention in mentions if mention.role is Role.ADVERSE)
    return list(
        dict.fromkeys(filter(None, blamed if fast else (name.drug for name in annotated.reading.drugs)))
    )


def _input(row: Row | BadRow, resources: Resources, defaults: Mapping[str, str | None]) -> _Input:
    if isinstance(row, BadRow):
        return _Input(None, Text(""), error=str(row))
    id_ = row.values.get("id", row.number)
    from_html = not row.text("text") and bool(row.text("html"))
    drug, query = (row.text(field) or defaults.get(field) for field in ("drug", "query"))
    try:
        body = _within_limit(row.text("html" if from_html else "text"))
        text = resources.text(
            main_text(body).text if from_html else body, drug, row.text("condition") or None
        )
    except BadInput as error:
        return _Input(id_, Text(""), error=f"{row.file}, row {row.number}: {error}")
    return _Input(id_, text, resources.drug_key(query) or text.drug, from_html)


def _within_limit(body: str) -> str:
    if len(body) > limits.PAGE_BYTES:
        raise LimitExceeded(f"It is larger than the limit of {limits.PAGE_BYTES // limits.MB} MB a page.")
    return body


def _result(entry: _Input, first: Annotated, views: Mapping[str, _View], resources: Resources) -> ReadText:
    text, reading = first.text.text, first.reading
    judgement = views[entry.query].judgement if entry.query else None
    # A list of drugs is judged for relevance as a whole, but each of them has its own mentions.
    each = (drug for drug in views if not (first.text.listed and drug == first.text.drug))
    mentions = merged(reading, {drug: views[drug].annotated.reading for drug in each})
    only_some = {"text": text if entry.from_html else None, "error": entry.error}
    return ReadText(
        id=entry.id,
        relevant=judgement and judgement.relevant,
        severity=judgement and judgement.severity,
        reasons=list(judgement.reasons) if judgement else [],
        reporter=reading.reporter,
        drugs=[
            NamedDrug(start=d.start, end=d.end, text=text[d.start : d.end], drug=d.drug)
            for d in reading.drugs
        ],
        mentions=[shown for mention in mentions for shown in _shown(first, mention, views, resources)],
        **{field: value for field, value in only_some.items() if value is not None},
    )


def _shown(
    first: Annotated, mention: Mention, views: Mapping[str, _View], resources: Resources
) -> Iterator[ReadMention]:
    """One for each effect that the mention's words mean."""
    text, drug = first.text.text, first.drug_of(mention) or ""
    annotated, judgement = views.get(drug) or (first, ABSENT)
    as_read = {field: getattr(mention, field) for field in Mention.__slots__}
    in_words = {"text": text[mention.start : mention.end], "cue": mention.cue and text[slice(*mention.cue)]}
    for effect in annotated.meanings[wording(first.text, mention)]:
        counted = effect.system != CIRCUMSTANCES and not why_not_counted(
            annotated,
            mention,
            effect,
            drug,
            relevant=judgement.relevant,
            vague=resources.normaliser.is_vague(effect),
        )
        unjudged = drug and drug not in views and mention.role is Role.ADVERSE
        named = {"effect": effect.name, "effect_id": effect.id, "counted": None if unjudged else counted}
        yield ReadMention(**as_read | in_words | named)
