"""Hides birth dates, record numbers and people's names in documents.

A new document loses them after it has its key (`without_details`), so a new rule changes no key. A document
stored before a rule existed is masked each time that it is loaded (`masked`).
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from labelgap.core.digest import digest, keyed_digest
from labelgap.core.document import KEY_DIGITS, Document
from labelgap.core.masking.details import Detail, DetailKind, replaced
from labelgap.core.masking.rules import details_in, details_in_url, without_user

MASK = "█"
# Matches what stands in place of a detail, whether it was removed or masked.
GAP = re.compile(rf"\[(?:{'|'.join(get_args(DetailKind))})\]|{MASK}+")
# The same few products and conditions come again and again.
_cached_details_in = lru_cache(maxsize=4096)(details_in)


def without_details(document: Document, secret: bytes) -> Document:
    """The document to store, with a placeholder such as "[name]" for each detail."""
    covered, details = _covered(document, _placeholder)
    key = private_key(document.key)
    if not details and key == document.key:
        return document
    if document.row:
        # The key ends in a plain hash of the row, against which anyone could try every birth date.
        key = key[:-KEY_DIGITS] + keyed_digest(document.key, secret)[:KEY_DIGITS]
    return replace(covered, key=key, person=keyed_digest(" ".join(details) or document.key, secret))


def masked(document: Document) -> Document:
    """A stored document with each detail blacked out. The text keeps its length, so offsets still hold."""
    covered, details = _covered(document, lambda detail: MASK * (detail.end - detail.start))
    return replace(covered, person=document.person or digest(details)) if details else document


def private_url(url: str) -> str:
    """The URL without a user name, and with placeholders for e-mail addresses and patients' details."""
    url = without_user(url)
    return replaced(url, details_in_url(url), _placeholder)


def private_id(row_id: str) -> str:
    return replaced(row_id, details_in(row_id), _placeholder)


def private_key(key: str) -> str:
    """A document's key, with placeholders for any details in the URL or row id that it holds."""
    if key.startswith("row:") and key.count(":") > 2:
        start, collection, rest = key.split(":", 2)
        return f"{start}:{collection}:{private_id(rest[:-KEY_DIGITS])}{rest[-KEY_DIGITS:]}"
    return private_url(key) if key.startswith("url:") else key


def _covered(document: Document, cover: Callable[[Detail], str]) -> tuple[Document, list[str]]:
    """The document with `cover(detail)` in place of each detail, and what was taken out."""
    changes: dict[str, Any] = {}
    removed: set[str] = set()
    for name in ("text", "title", "product", "condition"):
        value = getattr(document, name) or ""
        if details := details_in(value) if name == "text" else _cached_details_in(value):
            changes[name] = replaced(value, details, cover)
            removed.update(value[detail.start : detail.end].lower() for detail in details)
    if document.url and (url := private_url(document.url)) != document.url:
        changes["url"] = url
    if not changes:
        return document, []
    if "text" in changes and document.text.partition("\n")[0] == document.title:
        changes["title"] = changes["text"].partition("\n")[0]
    return replace(document, **changes), sorted(removed) or [str(document.url)]


def _placeholder(detail: Detail) -> str:
    return f"[{detail.kind}]"
