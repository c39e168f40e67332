"""The passages of a set-aside effect beyond its first few. To stay small, a run keeps only their places."""

from collections import defaultdict

from labelgap.core.document import Document
from labelgap.findings.claims import CONTEXT_CHARACTERS, Claim, passage_around
from labelgap.findings.report import Evidence, Place
from labelgap.findings.sorting import Sorted
from labelgap.findings.tally import Reason, Tally
from labelgap.reading.text.parsed import ParsedText


def add_further(result: Sorted, tally: Tally) -> None:
    """Gives each entry that is set aside a place for each independent document that it has no passage of."""
    few = [entry for entry in result.set_aside if entry.reason == Reason.BELOW_FLOOR]
    counted = {f.effect_id for f in (*result.findings, *result.single_reports, *result.lone_serious)}
    counted.update(entry.effect_id for entry in few)
    claims: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for (effect, reason), said in tally.aside.items():
        claims[effect.id, reason] += said
    # The reports that are not counted were taken for the illness.
    for effect, reports in tally.reports.items():
        if effect.id not in counted:
            claims[effect.id, Reason.ILLNESS] += (claim for report in reports for claim in report.claims)
    for entry in (*result.groups, *result.set_aside):
        own, shown = claims[entry.effect_id, entry.reason], {each.document for each in entry.evidence}
        firsts = {claim.doc.group: claim for claim in reversed(own)}
        for claim in own:
            if claim.doc.document.key in shown:
                firsts.pop(claim.doc.group, None)
        rest = sorted(firsts.values(), key=lambda claim: -claim.mention.confidence)
        entry.further = [
            Place(c.doc.document.key, c.mention.start, c.mention.end, c.doc.source, c.reporter) for c in rest
        ]


def evidence_at(place: Place, document: Document, form: str) -> Evidence:
    """The passage around a place, as a reference that `views.fill` can fill in."""
    # Only the sentences near it are looked for, since the document may be a book.
    skipped = max(0, place.start - 2 * CONTEXT_CHARACTERS)
    near = ParsedText(document.text[skipped : place.end + 2 * CONTEXT_CHARACTERS])
    first, last = (skipped + at for at in passage_around(near, place.start - skipped, place.end - skipped))
    return Evidence(
        document=document.key,
        source=place.source,
        kind=document.kind,
        offset=first,
        length=last - first,
        date=document.date,
        product=document.product,
        study_type=document.study_type,
        start=place.start - first,
        end=place.end - first,
        reporter=place.reporter,
        form=form,
        confidence=1,
    )
