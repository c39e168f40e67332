"""The options of an import, and the column names that it recognises by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from labelgap.core.document import Kind
from labelgap.core.errors import BadInput

# For each field, the usual names of its column, the likeliest first.
USUAL_NAMES = {
    "text": "text, review text, full text, post text, post content, message, body, content, "
    "selftext, narrative, post, report text, tweet, sentence",
    "review": "review, reviews",
    "abstract": "abstract, abstract text, abstract note",
    "html": "html, raw html, page html",
    "benefits": "benefits, benefits review",
    "side_effects": "side effects review, side effects, side effect, adverse effects, adverse events, "
    "adverse event, adverse reactions, adverse reaction, reactions, reaction",
    "comments": "comments, comment, comments review, comment text",
    "title": "title, article title, review title, post title, headline, subject line",
    "id": "id, review id, post id, comment id, report id, document id, doc id, record id, case id, unique id",
    "pmid": "pmid, pubmed id, medline pmid",
    "doi": "doi",
    "url": "url, permalink, post url, link, source url, page url",
    "drug": "drug, drug name, medication, medication name, medicine, medicine name, product, product name, "
    "suspect drug, url drug name, brand name, generic name, suspect product active ingredients, "
    "suspect product names",
    "condition": "condition, indication, reason for taking, reason for use",
    "date": "date, review date, post date, report date, date posted, date added, posted, posted at, "
    "created at, created utc, created, published, published at, publication date, timestamp, datetime, "
    "latest fda received date",
    "year": "year, publication year",
    "author": "author, username, user name, user, user id, author name, screen name, reviewer, poster",
    "site": "site, website, site name, source site, forum",
    "role": "role, reporter, reporter type, reviewer type",
}
# The fields whose values make up the text, in order, with the heading that says what each one holds.
TEXT_FIELDS = {
    "text": "",
    "review": "",
    "abstract": "",
    "benefits": "Benefits: ",
    "side_effects": "Side effects: ",
    "comments": "",
}


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """What the user says about the files to import."""

    # A field of USUAL_NAMES -> the column that holds it. Only "text" may name several, which are joined.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Keeps these rows apart from identical ones that were imported under another name.
    collection: str | None = None
    # The drug of every document that names none of its own.
    drug: str | None = None
    kind: Kind | None = None
    # How to read 01/02/2024. With None, the other dates of the file must settle it.
    day_first: bool | None = None

    def __post_init__(self) -> None:
        for name, columns in self.columns.items():
            if name not in USUAL_NAMES:
                raise BadInput(f"{name!r} is not a field. The fields are {', '.join(USUAL_NAMES)}.")
            if len(columns) > 1 and name != "text":
                raise BadInput(f"Only the text can come from several columns; name one for {name!r}.")

    def named_columns(self) -> dict[str, str]:
        """The columns that the user named, by field. Further text columns are "text 2", "text 3"..."""
        return {
            f"{name} {place}" if place > 1 else name: column
            for name, columns in self.columns.items()
            for place, column in enumerate(columns, start=1)
        }

    def wanted_columns(self) -> dict[str, list[str]]:
        """For each field, the names that its column may have. The user's come first, and replace ours."""
        named = {name: [column] for name, column in self.named_columns().items()}
        replaced = {*named, *TEXT_FIELDS, "html"} if named.keys() & {"text", "html"} else named.keys()
        return named | {
            name: usual.split(", ") for name, usual in USUAL_NAMES.items() if name not in replaced
        }

    def text_fields(self) -> list[str]:
        """The fields that can hold the text. A table needs one of them."""
        return [name for name in self.wanted_columns() if name in TEXT_FIELDS or name == "html"]
