"""The headings, paragraphs and tables that a printable document is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote


@dataclass(frozen=True, slots=True)
class Span:
    """Words in one style. `link` is followed only if it is an http or https address."""

    text: str
    style: Literal["plain", "strong", "muted", "marked", "alert"] = "plain"
    link: str | None = None

    @property
    def web_link(self) -> str | None:
        """Escaped, since Word refuses a whole file for one address that has a space."""
        if self.link and self.link.lower().startswith(("http://", "https://")):
            return quote(self.link, safe="%/:?#[]@!$&'()*+,;=", errors="replace")
        return None


Text = str | Span | Sequence[str | Span]


def spans(text: Text) -> list[Span]:
    parts = [text] if isinstance(text, str | Span) else text
    return [Span(part) if isinstance(part, str) else part for part in parts if part]


@dataclass(frozen=True, slots=True)
class Action:
    """A link within the workbench. It shows only on screen, on a page that the server gives."""

    words: str
    path: str


@dataclass(frozen=True, slots=True)
class Heading:
    text: Text
    level: Literal[2, 3] = 2


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: Text
    style: Literal["plain", "small", "notice", "quote", "reference"] = "plain"


@dataclass(frozen=True, slots=True)
class Facts:
    """Names, each with its value beside it."""

    rows: Sequence[tuple[str, Text]]
    style: Literal["plain", "small"] = "plain"


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[Text]
    # A line under the cells, from the second column to the last.
    below: Text = ""
    action: Action | None = None


@dataclass(frozen=True, slots=True)
class Table:
    # Each heading, with its share of the width in percent.
    columns: dict[str, int]
    rows: Sequence[Row]


Block = Heading | Paragraph | Facts | Table


@dataclass(frozen=True, slots=True)
class Printable:
    # What sort of document it is. It stands above the title.
    kind: str
    title: str
    author: str
    blocks: Sequence[Block]
    actions: Sequence[Action] = ()
    footer: str = "Hypotheses for a pharmacist to judge. A report does not show that the drug was the cause."
