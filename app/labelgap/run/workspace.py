"""One home: its settings, its store and its tables and models."""

from collections.abc import Iterable
from functools import cached_property

from labelgap.core.errors import StoreError
from labelgap.core.settings import SAVED_FILE, Settings
from labelgap.labels.repository import LabelRepository
from labelgap.models.endpoint import TRIAL_FILES
from labelgap.models.versions import FOLDER, SERVING
from labelgap.run.domain import store_known
from labelgap.run.resources import Resources
from labelgap.sources.cleaning.authors import KEY_FILE, author_secret, has_secret
from labelgap.store.store import Store

_WATCHED = ("drugs/[!.]*", "effects/[!.]*", "faers/[!.]*", f"{FOLDER}/{SERVING}", TRIAL_FILES)


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._resources: tuple[object, Resources] | None = None

    @cached_property
    def store(self) -> Store:
        """Opening it makes the home, if there is none yet."""
        return Store(self.settings)

    def reload_settings(self, names: Iterable[str]) -> None:
        """Reads these settings again, once they have been saved. The environment still overrides them."""
        saved = Settings(_env_file=self.settings.home / SAVED_FILE)
        self.settings = self.settings.model_copy(update={name: getattr(saved, name) for name in names})

    def labels(self) -> LabelRepository:
        return LabelRepository(self.store.labels, self.resources().catalog)

    def resources(self) -> Resources:
        """Loaded anew when the home's tables, dictionaries or models change. A run keeps the one it got."""
        files = sorted(file for pattern in _WATCHED for file in self.settings.home.glob(pattern))
        stamp = [(file, file.stat().st_mtime_ns) for file in files]
        if self._resources is None or self._resources[0] != stamp:
            resources = Resources(self.settings)
            if resources.domain:
                store_known(resources.domain, self.store.labels)
            self._resources = stamp, resources
        return self._resources[1]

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
