"""Keeps birth dates, record numbers and introduced names out of documents.

They are taken out after a document has its key, so a new rule changes no key. A text that was stored before
the rule is masked whenever it is loaded, which neither the reader nor any page or export gets round.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from labelgap.core.digest import digest, keyed_digest
from labelgap.core.document import KEY_DIGITS, Document
from labelgap.core.masking.detail import Detail, DetailKind
from labelgap.core.masking.rules import details_in, details_in_url, without_user

MASK = "█"
# Where a detail was, whether it was removed or masked.
GAP = re.compile(rf"\[(?:{'|'.join(get_args(DetailKind))})\]|{MASK}+")

_Cover = Callable[[Detail], str]


def without_details(document: Document, secret: bytes) -> Document:
    """The document as it is stored, with a word such as "[name]" for each detail."""
    covered, details = _covered(document, _named)
    key = private_key(document.key)
    if not details and key == document.key:
        return document
    if document.row:
        # The key ends in a plain hash of the row, against which anyone could try every birth date.
        key = key[:-KEY_DIGITS] + keyed_digest(document.key, secret)[:KEY_DIGITS]
    return replace(covered, key=key, person=keyed_digest(" ".join(details) or document.key, secret))


def masked(document: Document) -> Document:
    """A stored document with each detail blacked out at its own length, so that offsets hold."""
    covered, details = _covered(document, lambda detail: MASK * (detail.end - detail.start))
    return replace(covered, person=document.person or digest(details)) if details else document


def private_url(url: str) -> str:
    url = without_user(url)
    return _replaced(url, details_in_url(url), _named)


def private_id(row_id: str) -> str:
    return _replaced(row_id, details_in(row_id), _named)


def private_key(key: str) -> str:
    """A key holds a document's address or its row's id, and is shown."""
    if key.startswith("row:") and key.count(":") > 2:
        start, collection, rest = key.split(":", 2)
        return f"{start}:{collection}:{private_id(rest[:-KEY_DIGITS])}{rest[-KEY_DIGITS:]}"
    return private_url(key) if key.startswith("url:") else key


def _covered(document: Document, cover: _Cover) -> tuple[Document, list[str]]:
    """With the words of each detail that was found."""
    found = {"text": details_in(document.text)}
    for name in ("title", "product", "condition"):
        found[name] = _details_in_label(getattr(document, name) or "")
    url = document.url and private_url(document.url)
    if url == document.url and not any(found.values()):
        return document, []
    values = {name: getattr(document, name) for name in found}
    words = {values[name][d.start : d.end].lower() for name, details in found.items() for d in details}
    changed: dict[str, Any] = {
        n: _replaced(values[n], details, cover) for n, details in found.items() if details
    }
    if "text" in changed and document.text.partition("\n")[0] == document.title:
        changed["title"] = changed["text"].partition("\n")[0]
    return replace(document, url=url, **changed), sorted(words) or [str(document.url)]


# The same few products and conditions come again and again.
_details_in_label = lru_cache(maxsize=4096)(details_in)


def _named(detail: Detail) -> str:
    return f"[{detail.kind}]"


def _replaced(text: str, details: list[Detail], cover: _Cover) -> str:
    parts, place = [], 0
    for detail in details:
        parts += [text[place : detail.start], cover(detail)]
        place = detail.end
    return "".join([*parts, text[place:]])
