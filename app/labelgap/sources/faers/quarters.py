"""Stage a quarter of the FDA's ASCII files, in any of the layouts used since 2004."""

import re
from collections.abc import Mapping, Sequence

from labelgap.core.characters import fda_text
from labelgap.core.errors import BadInput
from labelgap.core.limits import MB, NAME_CHARACTERS
from labelgap.sources.faers.files import ADVICE, Batch, File
from labelgap.sources.files.opening import read_line
from labelgap.store.faers import CasesDraft

# For each table, its fields with the names that their columns have had. The first two must be there.
# Until 2012 a report was an ISR and had no version, and until 2014 drugs had no active ingredients.
_REPORT = {"report": ("primaryid", "isr")}
_TABLES: dict[str, dict[str, Sequence[str]]] = {
    "DEMO": _REPORT | {"case_id": ("caseid", "case"), "version": ("caseversion",), "received": ("fda_dt",)},
    "DRUG": _REPORT
    | {
        "name": ("drugname", "prod_ai"),
        "role": ("role_cod",),
        "case_id": ("caseid",),
        "seq": ("drug_seq",),
        "ingredients": ("prod_ai",),
        "dechal": ("dechal",),
        "rechal": ("rechal",),
    },
    "REAC": _REPORT | {"event": ("pt",)},
    "INDI": _REPORT | {"indication": ("indi_pt",), "seq": ("indi_drug_seq", "drug_seq")},
    "OUTC": _REPORT | {"outcome": ("outc_cod", "outc_code")},
}
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f]")

# Without DEMO, a report's id still gives its version: it is the case's id followed by that number.
_STAGE = """
CREATE OR REPLACE TEMP TABLE reports AS
    SELECT report, coalesce(demo.case_id, drug.case_id, 'report ' || report) AS case_id,
        try_cast(coalesce(version, substr(report::VARCHAR, len(drug.case_id) + 1)) AS INTEGER) AS version,
        try_strptime(received, '%Y%m%d')::DATE AS received
    FROM (SELECT DISTINCT ON (report) * FROM demo) demo
    FULL JOIN (SELECT report, max(case_id) AS case_id FROM drug GROUP BY report) drug USING (report);
INSERT INTO staged BY NAME FROM reports JOIN (
    SELECT report, if({has_outcomes}, false, NULL) AS serious, serious AS died FROM reports
    UNION ALL BY NAME
    SELECT report, coalesce(ingredients, name) AS drug, role IN ('ps', 'ss') AS suspect, indication,
        coalesce(dechal = 'y', false) AS dechallenge, coalesce(rechal = 'y', false) AS rechallenge
    FROM drug LEFT JOIN indi USING (report, seq)
    UNION ALL BY NAME SELECT report, event FROM reac
    UNION ALL BY NAME SELECT report, true AS serious, outcome = 'de' AS died FROM outc
) USING (report);
"""


def stage_quarter(batch: Batch, draft: CasesDraft) -> int:
    """Fills the draft's `staged` table. Returns the number of lines that could not be read."""
    tables = {table: [f for f in batch.files if f.name.upper().startswith(table)] for table in _TABLES}
    if missing := [table for table in ("DRUG", "REAC") if not tables[table]]:
        lacks = " and ".join(missing)
        raise BadInput(f"{batch.files[0].path}: the quarter {batch.name} has no {lacks} table. {ADVICE}")
    bad = 0
    for table, fields in _TABLES.items():
        columns = ", ".join(f"{field} {'BIGINT' if field == 'report' else 'VARCHAR'}" for field in fields)
        draft.connection.execute(f"CREATE OR REPLACE TEMP TABLE {table} ({columns})")
        bad += sum(_load(file, table, fields, draft) for file in tables[table])
    draft.connection.execute(_STAGE.format(has_outcomes=bool(tables["OUTC"])))
    return bad


def deleted_cases(file: File) -> list[str]:
    """The case ids in a list of deleted cases, which has one a line."""
    with file.open() as stream:
        text = fda_text(stream)
        return [line.strip() for line in iter(lambda: read_line(text), "") if line.strip().isdecimal()]


def _load(file: File, table: str, fields: Mapping[str, Sequence[str]], draft: CasesDraft) -> int:
    """Adds a file's rows to the table of that name, and returns the number of lines passed over."""
    copy = draft.scratch / "table.txt"
    # DuckDB reads neither zips nor Windows-1252, so it is given a plain copy.
    with file.open() as stream, copy.open("w", encoding="utf-8", newline="") as plain:
        text = fda_text(stream)
        header = [name.strip() for name in read_line(text).lower().split("$")]
        while part := text.read(MB):
            plain.write(_CONTROLS.sub(" ", part.lower()))
    places = [next((header.index(n) + 1 for n in names if n in header), 0) for names in fields.values()]
    if not all(places[:2]):
        column = list(fields.values())[places.index(0)][0]
        raise BadInput(f"{file.name} in {file.path} has no {column!r} column in its first line. {ADVICE}")
    # The FDA quotes nothing, and its rows may be longer or shorter than its header, so lines are split here.
    draft.connection.execute(
        """CREATE OR REPLACE TEMP TABLE lines AS SELECT string_split(line, '$') AS cells
        FROM read_csv(?, columns = {'line': 'VARCHAR'}, delim = '\t', quote = '', escape = '', header = false,
            auto_detect = false, ignore_errors = true) WHERE trim(line) <> ''""",
        [str(copy)],
    )
    report = f"try_cast(cells[{places[0]}] AS BIGINT)"
    values = [f"nullif(left(trim(cells[{place}]), {NAME_CHARACTERS}), '')" for place in places]
    if table == "DRUG" and not places[2]:
        # As in a plain table, a drug that is given no role is a suspect.
        values[2] = "'ss'"
    cells, needed = ", ".join(values[1:]), 3 if table == "DRUG" else 2
    whole = f"{report} IS NOT NULL AND len(cells) >= {max(places[:needed])}"
    draft.connection.execute(f"INSERT INTO {table} SELECT {report}, {cells} FROM lines WHERE {whole}")
    return int(draft.connection.execute(f"SELECT count(*) FROM lines WHERE NOT ({whole})").fetchall()[0][0])
