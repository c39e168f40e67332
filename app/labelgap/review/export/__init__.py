"""Export a drug's reviewed findings as CSV, Excel, RIS or HTML. `FORMATS` has the writer of each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from labelgap.review.export.content import ExportContent, export_content
from labelgap.review.export.dossier import dossier
from labelgap.review.export.references import ris
from labelgap.review.export.spreadsheets import csv_file, signals_csv_file, workbook

__all__ = ["FORMATS", "ExportContent", "export_content", "file_name"]


@dataclass(frozen=True, slots=True)
class Format:
    media_type: str
    write: Callable[[ExportContent], bytes]


# By file suffix.
FORMATS = {
    "csv": Format("text/csv; charset=utf-8", csv_file),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", workbook),
    "ris": Format("application/x-research-info-systems; charset=utf-8", ris),
    "html": Format("text/html; charset=utf-8", dossier),
    "faers.csv": Format("text/csv; charset=utf-8", signals_csv_file),
}


def file_name(content: ExportContent, suffix: str) -> str:
    name = "-".join(re.findall("[a-z0-9]+", content.report.drug.name.lower()))[:80]
    return f"labelgap-{name}-{content.report.created:%Y-%m-%d}.{suffix}"
