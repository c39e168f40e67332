"""One home: its settings, its store and its current toolkit."""

import secrets
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from app.core.settings import Settings
from app.discovery.toolkit import Toolkit
from app.store.store import Store


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings.home)
        self._toolkit: tuple[object, Toolkit] | None = None

    def toolkit(self) -> Toolkit:
        """A new one when the home's drug tables or dictionaries change. A run keeps the one it got."""
        files = sorted(
            file for folder in ("drugs", "effects") for file in self.settings.home.glob(f"{folder}/[!.]*")
        )
        stamp = [(file, file.stat().st_mtime_ns) for file in files]
        if self._toolkit is None or self._toolkit[0] != stamp:
            self._toolkit = stamp, Toolkit(self.settings)
        return self._toolkit[1]

    @cached_property
    def author_secret(self) -> bytes:
        """The key of the authors' hashes. It lies outside the database, so a copy of that reveals nobody."""
        path = self.settings.home / "author.key"
        if not path.exists():
            # Linking a finished file into place lets two first imports agree on one key.
            with tempfile.NamedTemporaryFile(dir=self.settings.home) as draft, suppress(FileExistsError):
                draft.write(secrets.token_bytes(32))
                draft.flush()
                path.hardlink_to(Path(draft.name))
        return path.read_bytes()
