"""Look up a run's evidence by effect and by page, and find what an earlier decision refers to in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from labelgap.findings.report import Evidence, Excerpt, Report
from labelgap.findings.tally import Reason
from labelgap.review.decisions import PassageChoice
from labelgap.store.decisions import Decision, Span

_PAGE_STATE = re.compile(r"#[0-9a-f]{16}$")


def page_of(document: str) -> str:
    """Returns a document's key without its version. A decision on a web page holds for all its versions."""
    return _PAGE_STATE.sub("", document)


def span_of(evidence: Evidence) -> Span:
    return evidence.document, evidence.offset + evidence.start, evidence.offset + evidence.end


class RunEvidence:
    """A stored report, indexed. It never changes, so make one for each run and reuse it."""

    def __init__(self, report: Report, added: Mapping[str, Sequence[Evidence]] | None = None) -> None:
        """`added` holds, by effect id, the reports that reviewers marked as missed."""
        self.report = report
        self.added = added or {}
        self.findings = {f.effect_id: f for f in report.every_finding()}
        self.names = {entry.effect_id: entry.effect for entry in report.set_aside}
        self.names |= {id_: finding.effect for id_, finding in self.findings.items()}
        self.evidence = self._set_aside(Reason.BELOW_FLOOR)
        self.evidence |= {id_: finding.evidence for id_, finding in self.findings.items()}
        self.evidence |= {id_: [*self.evidence.get(id_, ()), *more] for id_, more in self.added.items()}
        self.rejected = self._set_aside(Reason.REJECTED)
        self._in_page: dict[str, dict[str, Evidence]] = defaultdict(dict)
        for effect_id, reports in self.evidence.items():
            for each in reports:
                self._in_page[page_of(each.document)][effect_id] = each

    def read(self, document: str) -> Excerpt | None:
        """A passage of this document or of its original, if the run read it."""
        return self._passages.get(document) or self._passages.get(self._originals.get(document, ""))

    def repeated_in(self, document: str, reports: Iterable[Evidence]) -> bool:
        """Whether one of the reports is from this document, from a copy of it or from the same writer."""
        original, *others = (
            self._originals.get(key, key) for key in (document, *(r.document for r in reports))
        )
        return page_of(original) in map(page_of, others)

    @cached_property
    def _passages(self) -> dict[str, Excerpt]:
        return {excerpt.document: excerpt for excerpt in reversed(list(self.report.excerpts()))}

    @cached_property
    def _originals(self) -> dict[str, str]:
        pages = (*self.report.passages, *self.report.rejected)
        # Copies that were judged differently have a page in each list, and one of the two stands for all.
        return {
            key: page.document for page in pages if page.repeats for key in (page.document, *page.repeats)
        }

    def effects_in(self, page: str) -> Iterable[str]:
        return self._in_page.get(page, {}).keys()

    def spans_in(self, document: str) -> list[tuple[int, int]]:
        spans = map(span_of, self._in_page.get(page_of(document), {}).values())
        return [(start, end) for key, start, end in spans if key == document]

    def effects_judged(self, decision: Decision) -> list[str]:
        """The ids of the effects that a decision on a passage applies to in this run."""
        assert decision.document and decision.start is not None and decision.end is not None
        if decision.effect_id and decision.effect_id in self.effects_in(page_of(decision.document)):
            return [decision.effect_id]
        # The words are now read as another effect, on which "right" and a bare "wrong effect" say nothing.
        if decision.choice in (PassageChoice.RIGHT, PassageChoice.WRONG_EFFECT) and not decision.target_id:
            return []
        return self._effects_at(decision.document, decision.start, decision.end)

    def effect_of(self, decision: Decision) -> str:
        """The decision's effect id or, if this run lacks it, the id that most of its evidence now has."""
        assert decision.effect_id
        return self._current_id(decision.effect_id, decision.seen.spans)

    def target_of(self, decision: Decision) -> str | None:
        """Like `effect_of`, for the effect that a merge or a correction leads to."""
        return decision.target_id and self._current_id(decision.target_id, decision.seen.target_spans)

    def _set_aside(self, reason: Reason) -> dict[str, list[Evidence]]:
        return {entry.effect_id: entry.evidence for entry in self.report.set_aside if entry.reason == reason}

    def _current_id(self, effect_id: str, spans: Sequence[Span]) -> str:
        if effect_id in self.evidence:
            return effect_id
        now = Counter(id_ for span in spans for id_ in self._effects_at(*span))
        commonest, votes = now.most_common(1)[0] if now else ("", 0)
        return commonest if 2 * votes > len(spans) else effect_id

    def _effects_at(self, document: str, start: int, end: int) -> list[str]:
        spans = ((id_, span_of(report)) for id_, report in self._in_page.get(page_of(document), {}).items())
        return [id_ for id_, (key, first, last) in spans if key == document and first < end and start < last]
