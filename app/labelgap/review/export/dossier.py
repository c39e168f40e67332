"""Write one drug's findings as a single HTML file that prints well."""

from collections import Counter
from functools import cache

import jinja2

from labelgap.findings.report import Finding
from labelgap.review import faers_wording, wording
from labelgap.review.export.content import ExportContent, ExportRow, without_controls
from labelgap.review.export.tables import search_log

UNDECIDED_IN_FULL = 15
PASSAGES = 3
# The content security policy. It is written into the page, so that it also protects a saved copy.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def dossier(content: ExportContent) -> bytes:
    choices = Counter(row.finding.decision.choice for row in content.rows if row.finding.decision)
    page = _template().render(
        content=content,
        report=content.report,
        in_full=_in_full(content.rows),
        choices=choices,
        log=list(search_log(content)),
        passages=PASSAGES,
        policy=POLICY,
    )
    return without_controls(page).encode()


def _in_full(rows: list[ExportRow]) -> list[ExportRow]:
    """The findings to show in full: the serious ones, those decided on, and the top of the rest."""
    chosen = {row.finding.effect_id for row in rows if _stands_out(row.finding)}
    others = [row.finding.effect_id for row in rows if row.rank and row.finding.effect_id not in chosen]
    chosen.update(others[:UNDECIDED_IN_FULL])
    return [row for row in rows if row.finding.effect_id in chosen]


def _stands_out(finding: Finding) -> bool:
    return bool(finding.decision or finding.overruled or finding.serious)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    phrases = (wording.counted, wording.label_name, wording.limits_of, wording.why_empty)
    on_faers = (faers_wording.faers_basis, faers_wording.faers_sentence, faers_wording.why_no_signals)
    environment.filters.update({phrase.__name__: phrase for phrase in (*phrases, *on_faers)})
    return environment.get_template("dossier.html")
