"""Time the import of a MEDLINE file, through the terminal, HTTP and Python.

python -m benchmarks.paper_import DATA [RECORDS]

The file is PubMed's real export, repeated with new PMIDs and DOIs until it has that many records.
"""

import re
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Home

_IN_PYTHON = """
import sys
from pathlib import Path
from labelgap.core.settings import load_settings
from labelgap.ingest.documents import import_documents
from labelgap.run.workspace import Workspace
from labelgap.sources.files import ImportOptions
import_documents(Workspace(load_settings()), [Path(sys.argv[1])], ImportOptions(), print)
"""


def repeated(export: str, count: int) -> str:
    records = enumerate(islice(cycle(re.split(r"(?m)^PMID- \d+", export)[1:]), count), start=1)
    return "".join(f"PMID- {n}{record.replace(' [doi]', f'.{n} [doi]')}\n" for n, record in records)


def main(data: Path, count: int) -> None:
    export = (data / "text/exports/pubmed-medline.txt").read_text(encoding="utf-8")
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "pubmed.txt")
        file.write_text(repeated(export, count), encoding="utf-8")
        print(f"{count:,} records, {file.stat().st_size / 1e6:.1f} MB")
        terminal = Home(Path(scratch, "terminal"))
        for name in ("terminal", "again"):
            cost = terminal.run("import", "documents", file)
            print(f"{name:9}{cost}  {cost.out.strip()}")
        print(f"Python   {Home(Path(scratch, 'python')).run('-c', _IN_PYTHON, file, program=sys.executable)}")
        with Home(Path(scratch, "http")).serving() as client:
            began = time.perf_counter()
            sent = client.post(
                "/api/uploads/documents", params={"name": file.name}, content=file.read_bytes()
            )
            print(f"HTTP     {time.perf_counter() - began:6.2f} s  Added {sent.json()['added']:,}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10_000)
