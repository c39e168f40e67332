"""Effects that the readers missed and a reviewer marked: find their words, and count them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.errors import BadInput
from labelgap.findings.further import evidence_at
from labelgap.findings.report import Evidence, Place
from labelgap.review.evidence import RunEvidence
from labelgap.store.decisions import Decision, Subject, in_force
from labelgap.store.documents import Documents

# Who is taken to speak where the run has no passage of the document to tell by.
_SPEAKERS = {Kind.PAPER: Reporter.LITERATURE, Kind.PAGE: Reporter.HEARSAY}


def locate(words: str, text: str, near: int) -> tuple[int, int]:
    """The span of the words that is nearest to `near`, grown to whole words. Case and spacing are free."""
    trimmed = words.strip(' \n\t.,;:!?"“”()')
    pattern = r"\s+".join(map(re.escape, trimmed.split()))
    spans = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if trimmed else []
    if not spans:
        raise BadInput("Those words are not in this document. Select them in the text, or copy them exactly.")
    start, end = min(
        spans, key=lambda span: (span[0] != near, _whole(span, text) != span, abs(span[0] - near))
    )
    return _whole((start, end), text)


def _whole(span: tuple[int, int], text: str) -> tuple[int, int]:
    start, end = span
    while start and text[start - 1 : start + 1].isalpha():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalpha():
        end += 1
    return start, end


def with_missed(original: RunEvidence, history: Sequence[Decision], documents: Documents) -> RunEvidence:
    """The run's evidence with a report for each mark on a document that it read.

    A mark adds nothing once the run itself counts the effect for that document, or for a copy of it.
    """
    marks = [d for d in in_force(history) if d.subject is Subject.MISSED and original.read(d.document or "")]
    stored = documents.get([mark.document or "" for mark in marks])
    added: dict[str, list[Evidence]] = defaultdict(list)
    for mark in marks:
        assert mark.effect_id
        counted = (*original.evidence.get(mark.effect_id, ()), *added.get(mark.effect_id, ()))
        document = stored.get(mark.document or "")
        # A paper loses the end of its text when the upload that brought it is removed.
        if (
            document
            and (mark.end or 0) <= len(document.text)
            and not original.repeated_in(document.key, counted)
        ):
            added[mark.effect_id].append(_report(mark, document, original))
    return RunEvidence(original.report, added) if added else original


def _report(mark: Decision, document: Document, original: RunEvidence) -> Evidence:
    seen = original.read(document.key)
    assert seen and mark.effect and mark.start is not None and mark.end is not None
    heard = seen.reporter if isinstance(seen, Evidence) else _SPEAKERS.get(document.kind, Reporter.PATIENT)
    place = Place(document.key, mark.start, mark.end, seen.source, document.reporter or heard)
    return evidence_at(place, document, mark.effect).model_copy(
        update={"verified": True, "marked_by": mark.user}
    )
