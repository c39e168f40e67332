"""Recognises two records of one paper, and completes the stored one from the other."""

from dataclasses import astuple, replace
from typing import Any

from labelgap.core.document import Document
from labelgap.core.paper import FULL_TEXT, Citation, PaperDetails

_LEAST_TITLE_SIMILARITY = 80


def is_paper_key(key: str) -> bool:
    return key.startswith(("pmid:", "doi:"))


def is_keyed_as_paper(document: Document) -> bool:
    return is_paper_key(document.key)


def is_same_paper(one: Document, other: Document) -> bool:
    """For two records with one DOI. A letter and its reply, or a congress's abstracts, may share theirs."""
    from rapidfuzz import fuzz, utils

    if one is other or (one.key.startswith("pmid:") and other.key.startswith("pmid:")):
        return one.key == other.key
    if not (one.title and other.title):
        return True
    similarity = fuzz.token_set_ratio(one.title, other.title, processor=utils.default_process)
    return similarity >= _LEAST_TITLE_SIMILARITY


def completed(stored: Document, new: Document) -> Document:
    """The stored paper with what the new record adds. Its text grows only at the end, so offsets hold."""
    changes: dict[str, Any] = {"text": stored.text + _text_lacking(stored, new)}
    earlier = stored.paper or PaperDetails()
    if new.paper and new.paper.supersedes(earlier):
        changes["paper"] = replace(new.paper, citation=_filled(new.paper.citation, earlier.citation))
        changes["study_type"] = new.study_type or stored.study_type
    elif new.paper:
        changes["paper"] = replace(earlier, citation=_filled(earlier.citation, new.paper.citation))
    if changes["text"] != stored.text and not stored.study_type:
        changes["study_type"] = new.study_type
    return replace(stored, doi=stored.doi or new.doi, date=stored.date or new.date, **changes)


def _text_lacking(stored: Document, new: Document) -> str:
    """The abstract, if only a title is stored, and the full text if none is."""
    if stored.text == stored.title:
        return new.text.removeprefix(new.title) if new.title else f"\n{new.text}"
    _, heading, body = new.text.partition(FULL_TEXT)
    return "" if FULL_TEXT in stored.text else heading + body


def _filled(citation: Citation, other: Citation) -> Citation:
    return Citation(*(own or theirs for own, theirs in zip(astuple(citation), astuple(other), strict=True)))
