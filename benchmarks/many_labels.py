"""How long pages take when a drug has 400 stored labels, as a common generic has.

python -m benchmarks.many_labels DATA
"""

import re
import time
import uuid
from pathlib import Path

from benchmarks.harness import data_folder, reviews, scratch_home
from benchmarks.pages import measure

LABELS, REVIEWS, ROUNDS = 400, 200, 20
COPIED = "labels/spl/atorvastatin-2025.xml"


def write_copies(original: Path, folder: Path) -> None:
    """Repackagers' copies: each has its own set id, and words of its own among the adverse reactions."""
    xml = original.read_text(encoding="utf-8")
    folder.mkdir()
    for number in range(LABELS):
        copy = re.sub(r'(<setId root=")[^"]+', rf"\g<1>{uuid.UUID(int=number)}", xml)
        word = "".join(chr(ord("k") + int(digit)) for digit in f"{number:05}")
        (folder / f"{number}.xml").write_text(
            copy.replace("voluntarily", f"voluntarily {word}"), encoding="utf-8"
        )


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home() as home:
        home.prepare(data)
        write_copies(data / COPIED, home.folder / "labels")
        print("import labels ", home.run("import", "labels", home.folder / "labels"))
        home.load([row for row in reviews(data) if row["drug"].startswith("Lipitor")][:REVIEWS])
        print("find          ", home.run("find", "Lipitor", "--offline"))
        print("find again    ", home.run("find", "Lipitor", "--offline"))
        print("label list    ", home.run("label", "list", "Lipitor"))
        paths = {
            "drug": "/drugs/Lipitor",
            "finding": "/drugs/Lipitor/findings/muscle-pain",
            "stored result": "/api/drugs/Lipitor/unrecognized?offline=true",
            "check": "/api/check?drug=Lipitor&term=hair+loss&offline=true",
            "labels": "/labels?drug=Lipitor",
            "label": "/labels/2",
            "label search": "/labels/2?search=muscle+pain",
            "label diff": "/labels/diff?old=1&new=2",
        }
        with home.serving() as client:
            print("The first request after the server has started:")
            for name, path in paths.items():
                began = time.perf_counter()
                client.get(path).raise_for_status()
                print(f"  {name:14} {1000 * (time.perf_counter() - began):4.0f} ms")
            print("After that:")
            measure(client, paths, lambda rounds: rounds < ROUNDS)


if __name__ == "__main__":
    main()
