"""Find what an old decision points at in a new report, after models and dictionaries have changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from labelgap.findings.report import Evidence
from labelgap.review.decisions import PassageChoice
from labelgap.store.decisions import Decision, Span

_PAGE_STATE = re.compile(r"#[0-9a-f]{16}$")


def page_of(document: str) -> str:
    """Each state of a web page is a document of its own. A judgement holds for them all."""
    return _PAGE_STATE.sub("", document)


def span_of(evidence: Evidence) -> Span:
    return evidence.document, evidence.offset + evidence.start, evidence.offset + evidence.end


class Anchors:
    def __init__(self, evidence: Mapping[str, Sequence[Evidence]]) -> None:
        self._effects = evidence.keys()
        self._in_page: dict[str, dict[str, Evidence]] = defaultdict(dict)
        for effect_id, reports in evidence.items():
            for report in reports:
                self._in_page[page_of(report.document)][effect_id] = report

    def effects_in(self, page: str) -> Iterable[str]:
        return self._in_page.get(page, {}).keys()

    def spans_in(self, document: str) -> list[tuple[int, int]]:
        spans = map(span_of, self._in_page.get(page_of(document), {}).values())
        return [(start, end) for key, start, end in spans if key == document]

    def passage(self, decision: Decision) -> list[str]:
        """The effects whose report in the decision's document it judges."""
        assert decision.document and decision.start is not None and decision.end is not None
        if decision.effect_id and decision.effect_id in self.effects_in(page_of(decision.document)):
            return [decision.effect_id]
        # The words now mean another effect. "Right" and a bare "wrong effect" said nothing of that one.
        if decision.choice in (PassageChoice.RIGHT, PassageChoice.WRONG_EFFECT) and not decision.target_id:
            return []
        return self._at(decision.document, decision.start, decision.end)

    def finding(self, decision: Decision) -> str:
        """The decision's own effect, or else the one that most of its evidence now counts for."""
        assert decision.effect_id
        return self._heir(decision.effect_id, decision.seen.spans)

    def target(self, decision: Decision) -> str | None:
        """The same for the effect that a merge or a correction leads to."""
        return decision.target_id and self._heir(decision.target_id, decision.seen.target_spans)

    def _heir(self, effect_id: str, spans: Sequence[Span]) -> str:
        if effect_id in self._effects:
            return effect_id
        heirs = Counter(heir for span in spans for heir in self._at(*span))
        heir, votes = heirs.most_common(1)[0] if heirs else ("", 0)
        return heir if 2 * votes > len(spans) else effect_id

    def _at(self, document: str, start: int, end: int) -> list[str]:
        spans = ((id_, span_of(report)) for id_, report in self._in_page.get(page_of(document), {}).items())
        return [id_ for id_, (key, first, last) in spans if key == document and first < end and start < last]
