"""Phrases about FAERS that the pages, the commands and the exports share."""

from labelgap.findings.report import FaersEvidence, FaersSummary, Report
from labelgap.review.wording import counted, sentence


def faers_basis(report: Report) -> str | None:
    """A sentence on what was counted and what it is compared with. None if nothing was counted."""
    return what_was_counted(report.faers, report.drug.name) if report.faers else None


def what_was_counted(faers: FaersSummary, drug: str) -> str | None:
    if faers.reports is None:
        return None
    if faers.source == "imported":
        files = faers.files if len(faers.files) < 5 else [f"{faers.files[0]} to {faers.files[-1]}"]
        against = f", compared with {faers.background}" if faers.background else ""
        cases = counted(faers.reports, "case")
        return f"{sentence(drug)} is a suspect in {cases}{against} ({', '.join(files)})."
    against = f", compared with all {faers.background_reports:,} in FAERS" if faers.background else ""
    day = f" (data of {faers.updated})" if faers.updated else ""
    return f"openFDA has {counted(faers.reports, 'report')} naming {drug}{against}{day}."


def why_no_signals(report: Report) -> tuple[str, str]:
    """A heading and a sentence for a report without signals. Only a whole comparison may say "none"."""
    faers = report.faers
    if faers is None:
        return "FAERS was not consulted", "It takes an online search, or FAERS files that have been imported."
    if faers.reports == 0:
        return f"No FAERS report was found on {report.drug.name}", "There is nothing to compare."
    if faers.failure:
        return "FAERS signals are unknown", "openFDA did not answer in full. Search again when it does."
    if not faers.background:
        return "FAERS signals are unknown", "There are no cases on other drugs to compare with."
    if faers.cut or faers.not_compared:
        return "No signal beyond the label in what was compared", "openFDA's answer left some reactions out."
    return "No FAERS signal beyond the label", "That doesn’t rule out a side effect."


def outcomes(evidence: FaersEvidence) -> str:
    """Such as "3 serious, 1 fatal, 2 better after stopping". Empty if the source records none of it."""
    parts = (
        evidence.serious_outcomes is not None and f"{evidence.serious_outcomes:,} serious",
        evidence.deaths and f"{evidence.deaths:,} fatal",
        evidence.dechallenges and f"{evidence.dechallenges:,} better after stopping",
        evidence.rechallenges and f"{evidence.rechallenges:,} back on restarting",
        evidence.likely_duplicates and counted(evidence.likely_duplicates, "likely duplicate"),
    )
    return ", ".join(part for part in parts if isinstance(part, str))


def faers_sentence(evidence: FaersEvidence) -> str:
    """One effect's reports, outcomes and ratios, with the background of the ratios."""
    term = f" of {evidence.term}" if evidence.term else ""
    details = f" ({outcomes(evidence)})" if outcomes(evidence) else ""
    words = f"{counted(evidence.reports, 'report')}{term}{details}"
    if not (table := evidence.disproportion):
        return f"{words} in {evidence.background}." if evidence.background else f"{words}."
    named = (("ROR", table.ror), ("PRR", table.prr), ("IC", table.ic))
    ratios = ", ".join(f"{name} {r.value:.1f} ({r.low:.1f} to {r.high:.1f})" for name, r in named)
    return f"{words}; {ratios} against {evidence.background}."
