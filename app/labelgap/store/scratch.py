"""Folders that hold a copy of people's texts for a while, and are found again if their job is killed."""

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
# Held while a folder is in use. The system lets go of it however the process ends.
_LOCK = "lock"
_CONTENT = "content"
# In the home: a file for each other folder that has had scratch folders, which holds its path.
_PLACES = ".scratch-places"
# The folders of backups and restores that took no lock have only a random name.
_UNMARKED = re.compile(r"\.(?!labelgap)[a-z0-9_]{8}")
_BACKUP_FILES = {FILE, f"{FILE}-wal", f"{FILE}-shm", f"{FILE}-journal", "backup.zip"}


@contextmanager
def scratch_folder(home: Path, place: Path | None = None) -> Iterator[Path]:
    """An empty folder in the home, or in `place`. What killed jobs have left there is removed first."""
    place = (place or home).resolve()
    _clear(place, home)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=place))
    try:
        if place != home.resolve():
            (home / _PLACES).mkdir(exist_ok=True)
            (home / _PLACES / digest(place)).write_bytes(bytes(place))
        with FileLock(folder / _LOCK, thread_local=False):
            (folder / _CONTENT).mkdir()
            yield folder / _CONTENT
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_leftovers(home: Path, *also: Path) -> list[Path]:
    """In the home, beside it, and wherever it has been backed up to. Returns the folders still in use."""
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
    """Outside the home it must hold nothing but a backup's drafts, since it could be anybody's folder."""
    if not (_UNMARKED.fullmatch(folder.name) and (folder / FILE).is_file()) or folder == home.resolve():
        return False
    return folder.parent == home.resolve() or {file.name for file in folder.iterdir()} <= _BACKUP_FILES


def _remove(folder: Path) -> None:
    # Its job may be ending just now, and removing it too.
    shutil.rmtree(folder, ignore_errors=True)
    if (folder / _CONTENT).exists() or (folder / FILE).exists():
        raise StoreError(f"{folder} holds a copy that a killed job left, and cannot be removed. Delete it.")
