"""Find what an old decision points at in a new report, after models and dictionaries have changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from app.discovery.report import Evidence
from app.review.decisions import PassageChoice
from app.store.decisions import Decision

_PAGE_STATE = re.compile(r"#[0-9a-f]{16}$")


def page_of(document: str) -> str:
    """Each state of a web page is a document of its own. A judgement holds for them all."""
    return _PAGE_STATE.sub("", document)


def span_of(evidence: Evidence) -> tuple[str, int, int]:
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

    def passage(self, decision: Decision) -> list[str]:
        """The effects whose report in the decision's document it judges."""
        assert decision.document and decision.start is not None and decision.end is not None
        if decision.effect_id in self.effects_in(page_of(decision.document)):
            return [decision.effect_id]
        # The words now mean another effect. "Right" and a bare "wrong effect" said nothing of that one.
        if decision.choice in (PassageChoice.RIGHT, PassageChoice.WRONG_EFFECT) and not decision.target_id:
            return []
        return self._at(decision.document, decision.start, decision.end)

    def finding(self, decision: Decision) -> str:
        """The decision's own effect, or else the one that most of its evidence now counts for."""
        assert decision.effect_id
        if decision.effect_id in self._effects:
            return decision.effect_id
        heirs = Counter(effect_id for span in decision.seen.spans for effect_id in self._at(*span))
        heir, votes = heirs.most_common(1)[0] if heirs else ("", 0)
        return heir if 2 * votes > len(decision.seen.spans) else decision.effect_id

    def _at(self, document: str, start: int, end: int) -> list[str]:
        spans = ((id_, span_of(report)) for id_, report in self._in_page.get(page_of(document), {}).items())
        return [id_ for id_, (key, first, last) in spans if key == document and first < end and start < last]
