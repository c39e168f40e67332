"""Temporary folders for copies of people's texts. Those that a killed job leaves are found and removed."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from labelgap.core.digest import digest
from labelgap.core.errors import StoreError
from labelgap.store.database.sqlite import FILE

_PREFIX = ".labelgap-scratch-"
# A file that is locked while a folder is in use. The lock is freed however the process ends.
_LOCK = "lock"
_CONTENT = "content"
# A folder in the home that lists, one a file, the other places that have had scratch folders.
_PLACES = ".scratch-places"
# Older backups and restores took no lock, and gave their folders only a random name.
_UNMARKED = re.compile(r"\.(?!labelgap)[a-z0-9_]{8}")
_BACKUP_FILES = {FILE, f"{FILE}-wal", f"{FILE}-shm", f"{FILE}-journal", "backup.zip"}


@contextmanager
def scratch_folder(home: Path, place: Path | None = None) -> Iterator[Path]:
    """Yields an empty folder in the home or in `place`, after removing killed jobs' folders there."""
    place = (place or home).resolve()
    _clear(place, home)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=place))
    try:
        if place != home.resolve() and os.access(home, os.W_OK):
            (home / _PLACES).mkdir(exist_ok=True)
            (home / _PLACES / digest(place)).write_bytes(bytes(place))
        with FileLock(folder / _LOCK, thread_local=False):
            (folder / _CONTENT).mkdir()
            yield folder / _CONTENT
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_leftovers(home: Path, *also: Path) -> list[Path]:
    """Removes killed jobs' folders in and beside the home and its backups. Returns those in use."""
    noted = (Path(os.fsdecode(note.read_bytes())) for note in (home / _PLACES).glob("*"))
    places = {place.resolve() for place in (home, home.resolve().parent, *also, *noted)}
    return [folder for place in sorted(places) for folder in _clear(place, home)]


def _clear(place: Path, home: Path) -> list[Path]:
    in_use = []
    # Another user's folders are closed to this one, and are not theirs to clear.
    for folder in (f for f in place.glob(".*") if not f.is_symlink() and os.access(f, os.R_OK | os.W_OK)):
        # The content comes after the lock, so a folder that is just being made is left alone.
        if folder.name.startswith(_PREFIX) and (folder / _CONTENT).exists():
            if _is_in_use(folder):
                in_use.append(folder)
            else:
                _remove(folder)
        elif _is_unmarked_copy(folder, home):
            _remove(folder)
    return in_use


def _is_in_use(folder: Path) -> bool:
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except Timeout:
        return True


def _is_unmarked_copy(folder: Path, home: Path) -> bool:
    """Whether an older backup or restore left this. Outside the home it must hold only backup files."""
    if not (_UNMARKED.fullmatch(folder.name) and (folder / FILE).is_file()) or folder == home.resolve():
        return False
    return folder.parent == home.resolve() or {file.name for file in folder.iterdir()} <= _BACKUP_FILES


def _remove(folder: Path) -> None:
    # Its job may be ending just now, and removing it too.
    shutil.rmtree(folder, ignore_errors=True)
    if (folder / _CONTENT).exists() or (folder / FILE).exists():
        raise StoreError(f"{folder} holds a copy that a killed job left, and cannot be removed. Delete it.")
