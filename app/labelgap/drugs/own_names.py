"""The names that users gave to their documents for drugs that no table has."""

from pathlib import Path

from labelgap.core.files import write_whole


def read_own_names(home: Path) -> list[str]:
    path = _path(home)
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() if path.is_file() else []
    return list(filter(None, map(str.strip, lines)))


def add_own_name(home: Path, name: str) -> None:
    names = [*read_own_names(home), " ".join(name.split())]
    write_whole(_path(home), "".join(f"{each}\n" for each in names))


def _path(home: Path) -> Path:
    return home / "drugs" / "own-names.txt"
