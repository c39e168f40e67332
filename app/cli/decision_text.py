"""What reviewers have decided about a report, as a person reads it in a terminal."""

from collections.abc import Iterator

from app.cli.terminal import say
from app.discovery.report import Finding, Signed
from app.review.overlay import Reviewed
from app.review.wording import counted


def print_decisions(reviewed: Reviewed) -> None:
    lines = [
        f"{finding.effect}: {'; '.join(said)}"
        for finding in reviewed.findings.values()
        if (said := list(_said(finding, reviewed)))
    ]
    if lines:
        say("\nDecisions (a refuted finding is out of the ranking until its evidence clearly grows)")
        say("\n".join(sorted(lines)))


def _said(finding: Finding, reviewed: Reviewed) -> Iterator[str]:
    if decision := finding.decision:
        grown = (
            f", since grown from {decision.reports} reports to {finding.reports}" if decision.grown else ""
        )
        yield f"{decision.choice} {_signature(decision)}{grown}"
        yield from decision.earlier_notes
    if overruled := finding.overruled:
        yield f"verdict changed from {overruled.was} to {finding.status} {_signature(overruled)}"
    if finding.includes:
        yield f"includes {', '.join(finding.includes)}"
    if struck := reviewed.corrections.struck.get(finding.effect_id):
        yield f"{counted(len(struck), 'passage')} not counted"


def _signature(signed: Signed) -> str:
    return f"by {signed.user} on {signed.when.date()}" + (f' ("{signed.note}")' if signed.note else "")
