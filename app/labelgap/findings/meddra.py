"""MedDRA codes for findings, from a licence holder's own files."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.limits import DRUG_FILE_BYTES
from labelgap.findings.report import Finding, MeddraTerm
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap_dictionaries.folding import phrase_key

_FILE = "meddra.json"


def import_meddra(folder: Path, home: Path) -> int:
    """Keep the preferred term of each lowest-level term, and return how many of those there are."""
    names = {row[0]: row[1] for row in _rows(folder, "pt.asc", 2)}
    # Current terms come last, so that they win where two fold to the same words.
    lowest = sorted(_rows(folder, "llt.asc", 10), key=lambda row: row[9] == "Y")
    terms = {phrase_key(row[1]): (row[2], names[row[2]]) for row in lowest if row[2] in names}
    if not terms:
        raise BadInput(f"No term of llt.asc in {folder} points to one of pt.asc. Are both from one release?")
    draft = home / f".{_FILE}"
    draft.write_text(json.dumps(terms), encoding="utf-8")
    draft.replace(home / _FILE)
    return len(terms)


def meddra_stamp(home: Path) -> int | None:
    """Changes with each import."""
    return (home / _FILE).stat().st_mtime_ns if (home / _FILE).exists() else None


def add_codes(findings: Iterable[Finding], home: Path, vocabulary: Vocabulary) -> None:
    """A finding takes the code of its first wording that MedDRA has. Its name is the first wording."""
    if meddra_stamp(home) is None:
        return
    terms = json.loads((home / _FILE).read_text(encoding="utf-8"))
    for finding in findings:
        concept = vocabulary.concepts.get(finding.effect_id)
        keys = map(phrase_key, concept.wordings if concept else [finding.effect])
        if found := next((terms[key] for key in keys if key in terms), None):
            finding.meddra = MeddraTerm(code=found[0], term=found[1])


def _rows(folder: Path, name: str, width: int) -> Iterator[list[str]]:
    # Every `find` imports this module, and only an import needs the file readers.
    from labelgap.sources.files.opening import whole_text

    path = next((path for path in sorted(folder.rglob("*")) if path.name.lower() == name), None)
    if path is None:
        raise BadInput(f"{folder} holds no {name}. Give the MedAscii folder of a MedDRA release, unzipped.")
    for number, line in enumerate(
        unicodedata.normalize("NFC", whole_text(path, DRUG_FILE_BYTES)).split("\n"), start=1
    ):
        row = line.split("$")
        if len(row) >= width:
            yield row
        elif line.strip():
            raise BadInput(f"{path}, line {number}: expected {width} fields or more, separated by '$'.")
