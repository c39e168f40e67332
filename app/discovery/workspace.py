"""One home: its settings, its store and its current toolkit."""

from functools import cached_property

from app.core.errors import StoreError
from app.core.settings import Settings
from app.discovery.domain import shelve_known
from app.discovery.toolkit import Toolkit
from app.models.versions import FOLDER, SERVING
from app.sources.authors import KEY_FILE, author_secret, has_secret
from app.store.store import Store

_WATCHED = ("drugs/[!.]*", "effects/[!.]*", "faers/[!.]*", f"{FOLDER}/{SERVING}")


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self._toolkit: tuple[object, Toolkit] | None = None

    def toolkit(self) -> Toolkit:
        """A new one when the home's tables, dictionaries or models change. A run keeps the one it got."""
        files = sorted(file for pattern in _WATCHED for file in self.settings.home.glob(pattern))
        stamp = [(file, file.stat().st_mtime_ns) for file in files]
        if self._toolkit is None or self._toolkit[0] != stamp:
            toolkit = Toolkit(self.settings)
            if toolkit.domain:
                shelve_known(toolkit.domain, self.store.labels)
            self._toolkit = stamp, toolkit
        return self._toolkit[1]

    @cached_property
    def author_secret(self) -> bytes:
        """Made on first need, but never in place of a lost one: no stored writer would be found again."""
        home = self.settings.home
        if not has_secret(home) and self.store.documents.has_authors():
            raise StoreError(
                f"{home / KEY_FILE} is missing, and the stored writers cannot be recognised without it. "
                "Put it back from a backup. If it is lost for good, a file of that name with any long "
                "secret text will do, but then what they wrote so far can be forgotten only "
                "by post or by site."
            )
        return author_secret(home)
