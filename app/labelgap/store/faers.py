"""The imported FAERS cases, in one DuckDB file.

The file is never changed in place. An import works on a copy and then renames it, so readers need no lock
and an import that is killed leaves the old file whole. DuckDB is imported late, as most runs don't need it.
"""

import datetime
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from filelock import FileLock

from labelgap.core.errors import StoreError
from labelgap.store.scratch import scratch_folder

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# What every layout is turned into. A row says something of one version of a case, and may leave any other
# column null. A flag that is null throughout means that the file does not record it.
STAGED = {
    "case_id": "VARCHAR",
    "version": "INTEGER",
    "received": "DATE",
    "report": "BIGINT",
    "drug": "VARCHAR",
    "suspect": "BOOLEAN",
    "indication": "VARCHAR",
    "dechallenge": "BOOLEAN",
    "rechallenge": "BOOLEAN",
    "event": "VARCHAR",
    "serious": "BOOLEAN",
    "died": "BOOLEAN",
}
# DuckDB builds lists in memory, so a large file is merged in parts of about this many rows.
_ROWS_AT_ONCE = 5_000_000
# Strangers do have the same one or two terms.
_DISTINCTIVE_TERMS = 3
_IMPORT_MEMORY = "3GB"

# `selected` marks a case that came only in a file about one drug or event, and so is no part of a background.
# `suspects` repeats its case's columns and is written in order of name, so one drug's rows are read alone.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS cases (
    case_id VARCHAR, selected BOOLEAN, version INTEGER, received DATE, report BIGINT, terms INTEGER[]);
CREATE TABLE IF NOT EXISTS suspects (
    name VARCHAR, case_id VARCHAR, selected BOOLEAN, received DATE, terms INTEGER[], serious BOOLEAN,
    died BOOLEAN, dechallenge BOOLEAN, rechallenge BOOLEAN, indications VARCHAR[]);
CREATE TABLE IF NOT EXISTS terms (id INTEGER, term VARCHAR);
CREATE TABLE IF NOT EXISTS names (name VARCHAR);
CREATE TABLE IF NOT EXISTS deleted (case_id VARCHAR);
CREATE TABLE IF NOT EXISTS files (name VARCHAR, selected BOOLEAN, stamp VARCHAR);
CREATE TEMP MACRO recency(version, received, report) AS
    coalesce(version, 0)::HUGEINT * (1::HUGEINT << 90)
    + coalesce(received - DATE '1900-01-01', 0)::HUGEINT * (1::HUGEINT << 64) + coalesce(report, 0);
"""
_ADD_WORDS = """
INSERT INTO terms SELECT (SELECT count(*) FROM terms) + row_number() OVER (ORDER BY event), event
    FROM (SELECT event FROM staged WHERE event IS NOT NULL EXCEPT SELECT term FROM terms);
INSERT INTO names SELECT drug FROM staged WHERE suspect AND drug IS NOT NULL EXCEPT SELECT name FROM names;
"""
# A selection replaces a case of the background only with a higher version number. It may be coded more fully
# than the background is, which would tilt its drug's ratios.
_MERGE = """
CREATE OR REPLACE TEMP TABLE part AS
    SELECT *, recency(version, received, report) AS recency FROM staged
    WHERE case_id IS NOT NULL AND hash(case_id) % {parts} = {part};
CREATE OR REPLACE TEMP TABLE newest AS
    SELECT new.*, {selected} AND coalesce(old.selected, true) AS selected
    FROM (SELECT case_id, max(recency) AS recency, max(version) AS version FROM part GROUP BY case_id) new
    ANTI JOIN deleted USING (case_id) LEFT JOIN cases old USING (case_id)
    WHERE CASE WHEN old.case_id IS NULL THEN true
        WHEN old.selected = {selected} THEN new.recency >= recency(old.version, old.received, old.report)
        ELSE old.selected OR new.version > coalesce(old.version, 0) END;
DELETE FROM cases WHERE case_id IN (SELECT case_id FROM newest);
DELETE FROM suspects WHERE case_id IN (SELECT case_id FROM newest);
CREATE OR REPLACE TEMP TABLE added AS
    SELECT case_id, selected, max(part.version) AS version, max(received) AS received, max(report) AS report,
        if(bool_or(suspect AND drug IS NOT NULL), list_distinct(list(terms.id)), []) AS terms,
        bool_or(serious) AS serious, bool_or(died) AS died
    FROM part JOIN newest USING (case_id, recency) LEFT JOIN terms ON term = event GROUP BY case_id, selected;
INSERT INTO cases SELECT case_id, selected, version, received, report, terms FROM added;
INSERT INTO suspects BY NAME
    SELECT * EXCLUDE (version, report) FROM added JOIN (
        SELECT case_id, drug AS name, bool_or(dechallenge) AS dechallenge,
            bool_or(rechallenge) AS rechallenge, list_distinct(list(indication)) AS indications
        FROM part SEMI JOIN newest USING (case_id, recency)
        WHERE suspect AND drug IS NOT NULL GROUP BY case_id, drug
    ) USING (case_id) WHERE len(terms) > 0 ORDER BY name;
"""
_IN_TIME = "($before::DATE IS NULL OR received < $before)"
# The groups that a case's terms fall in, each once. A long list is passed much faster as text.
_GROUPS = "unnest(list_distinct(list_transform(terms, lambda id: (string_split($groups, ',')::INT[])[id])))"


class GroupCounts(NamedTuple):
    """A drug's cases with any term of one group. A count is None if no file records the matter."""

    cases: int
    serious: int | None
    died: int | None
    dechallenge: int | None
    rechallenge: int | None
    # Cases with just the same several terms as another, as when each maker reports one published case.
    repeats: int


@dataclass(frozen=True, slots=True)
class DrugCases:
    """Counts of the cases in which one drug is a suspect."""

    cases: int
    # They come from selections, because the background has none.
    selected: bool
    # Cases from selections that are left out, because the background has some.
    unused: int
    by_group: dict[int, GroupCounts]
    by_term: dict[str, int]
    indications: dict[str, int]


def cases_file(home: Path) -> Path:
    return home / "faers" / "cases.duckdb"


def cases_stamp(home: Path) -> int | None:
    """Changes with each import. None if there has been none."""
    return cases_file(home).stat().st_mtime_ns if cases_file(home).exists() else None


class FaersCases:
    """Counts over the imported cases. `groups` gives the number of a group for each of `terms()`."""

    def __init__(self, connection: "DuckDBPyConnection") -> None:
        self.connection = connection

    def stamp(self) -> str:
        """Differs for every state of the file, and survives a backup."""
        return str(self._rows("SELECT string_agg(stamp ORDER BY stamp) FROM files")[0][0])

    def files(self, *, selected: bool) -> list[str]:
        query = "SELECT DISTINCT name FROM files WHERE selected = $selected ORDER BY name"
        return [name for (name,) in self._rows(query, selected=selected)]

    def terms(self) -> list[str]:
        return [term for (term,) in self._rows("SELECT term FROM terms ORDER BY id")]

    def names_like(self, pattern: str) -> list[str]:
        """The suspect drugs' names in which, without accents and apostrophes, a pattern is found."""
        query = "FROM names WHERE regexp_matches(strip_accents(replace(name, chr(39), '')), $pattern)"
        return [name for (name,) in self._rows(query, pattern=pattern)]

    def count(self, *, selected: bool, before: datetime.date | None = None) -> int:
        """How many cases have both a suspect drug and an event."""
        query = f"SELECT count(*) FROM cases WHERE selected = $selected AND len(terms) > 0 AND {_IN_TIME}"
        return int(self._rows(query, selected=selected, before=before)[0][0])

    def background(self, groups: Sequence[int], before: datetime.date | None) -> dict[int, int]:
        """How many cases of the background have each group. This reads them all."""
        query = f"""SELECT number, count(*)
            FROM (SELECT {_GROUPS} AS number FROM cases WHERE NOT selected AND {_IN_TIME}) GROUP BY number"""
        return dict(self._rows(query, groups=",".join(map(str, groups)), before=before))

    def of_drug(self, names: Sequence[str], groups: Sequence[int], before: datetime.date | None) -> DrugCases:
        """The counts for a drug that goes by these names. A case with several of them counts once."""
        listed = ", ".join(map(_quoted, names)) or "NULL"
        self._rows(
            f"CREATE OR REPLACE TEMP TABLE named AS FROM suspects WHERE name IN ({listed}) AND {_IN_TIME}",
            before=before,
        )
        sizes = dict(self._rows("SELECT selected, count(DISTINCT case_id) FROM named GROUP BY selected"))
        selected = set(sizes) == {True}
        self._rows(
            """CREATE OR REPLACE TEMP TABLE own AS SELECT case_id, any_value(terms) AS terms,
                bool_or(COLUMNS('^(serious|died|dechallenge|rechallenge)$'))
            FROM named WHERE selected = $selected GROUP BY case_id""",
            selected=selected,
        )
        mark = f"if(len(terms) >= {_DISTINCTIVE_TERMS}, hash(list_sort(terms)), NULL)"
        by_group = f"""SELECT number, count(*), sum(serious::INT), sum(died::INT), sum(dechallenge::INT),
            sum(rechallenge::INT), count(mark) - count(DISTINCT mark) FROM (
                SELECT * EXCLUDE (terms), {_GROUPS} AS number
                FROM (SELECT *, {mark} AS mark FROM own)
            ) GROUP BY number"""
        by_term = """SELECT term, count(*) FROM (SELECT unnest(terms) AS id FROM own) JOIN terms USING (id)
            GROUP BY term ORDER BY 2 DESC, term"""
        indications = """SELECT term, count(DISTINCT case_id)
            FROM (SELECT case_id, unnest(indications) AS term FROM named) GROUP BY term"""
        counted = self._rows(by_group, groups=",".join(map(str, groups)))
        return DrugCases(
            cases=sizes.get(selected, 0),
            selected=selected,
            unused=0 if selected else sizes.get(True, 0),
            by_group={number: GroupCounts(*counts) for number, *counts in counted},
            by_term=dict(self._rows(by_term)),
            indications=dict(self._rows(indications)),
        )

    def _rows(self, query: str, **values: object) -> list[Any]:
        return self.connection.execute(query, values).fetchall()


class CasesDraft(FaersCases):
    """The copy that an import adds to. Fill the table `staged`, and then call `add_staged`."""

    def __init__(self, connection: "DuckDBPyConnection", scratch: Path) -> None:
        super().__init__(connection)
        # A folder for the import's temporary files.
        self.scratch = scratch
        connection.execute(_SCHEMA)
        columns = ", ".join(f"{name} {kind}" for name, kind in STAGED.items())
        connection.execute(f"CREATE TEMP TABLE staged ({columns})")

    def add_staged(self, file: str, *, selected: bool) -> None:
        """Stores the last version of each staged case, unless a later one is stored. Empties `staged`."""
        parts = 1 + self._rows("SELECT count(*) FROM staged")[0][0] // _ROWS_AT_ONCE
        self.connection.execute(_ADD_WORDS)
        for part in range(parts):
            self.connection.execute(_MERGE.format(parts=parts, part=part, selected=selected))
        self.connection.execute("TRUNCATE staged")
        self._record(file, selected)

    def delete(self, file: str, case_ids: Sequence[str]) -> None:
        """Removes the cases that the FDA has withdrawn, and keeps them out of later imports."""
        self._rows(
            "INSERT INTO deleted SELECT unnest(string_split($ids, ' ')) EXCEPT FROM deleted",
            ids=" ".join(case_ids),
        )
        for table in ("cases", "suspects"):
            self._rows(f"DELETE FROM {table} WHERE case_id IN (FROM deleted)")
        self._record(file, None)

    def _record(self, file: str, selected: bool | None) -> None:
        self.connection.execute("INSERT INTO files VALUES (?, ?, ?)", [file, selected, uuid.uuid4().hex])


@contextmanager
def open_cases(home: Path) -> Iterator[FaersCases]:
    """The cases as they are now. An import that ends meanwhile does not change them."""
    file = cases_file(home)
    problem = f"{file} cannot be read. Restore it from a backup, or delete it and import FAERS again"
    with _attached(file, "(READ_ONLY)", {"temp_directory": ""}, problem) as connection:
        yield FaersCases(connection)


@contextmanager
def changing_cases(home: Path) -> Iterator[CasesDraft]:
    """Yields a copy of the cases, which replaces them if the block ends well. Imports take turns."""
    file = cases_file(home)
    problem = f"{file} is unchanged, because the import could not be written"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_name(".lock")), scratch_folder(home) as scratch:
            draft = scratch / file.name
            if file.exists():
                shutil.copyfile(file, draft)
            limits = {"temp_directory": str(scratch / "spill"), "memory_limit": _IMPORT_MEMORY}
            with _attached(draft, "", limits, problem) as connection:
                yield CasesDraft(connection, scratch)
                connection.execute("CHECKPOINT faers")
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(file)
    except OSError as error:
        raise StoreError(f"{problem}: {error.strerror}.") from None


@contextmanager
def _attached(
    file: Path, options: str, config: dict[str, str], problem: str
) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    # Connecting by path would share one database within the process, and go on reading a replaced file.
    with duckdb.connect(config={"autoinstall_known_extensions": False, **config}) as connection:
        try:
            # The bar would be printed on standard output.
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"ATTACH {_quoted(str(file))} AS faers {options}; USE faers")
            yield connection
        except duckdb.Error as error:
            raise StoreError(f"{problem}: {str(error).splitlines()[0]}") from None


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
