"""One home's database, with an attribute for each kind of thing that it stores."""

from labelgap.core.mention import Effect, Reading
from labelgap.core.settings import Settings
from labelgap.store.accounts import Accounts
from labelgap.store.backgrounds import Backgrounds
from labelgap.store.blocks import BlockList
from labelgap.store.caches import Cache, DerivedRow, ReadingRow, Value, WordingRow
from labelgap.store.crawls import Crawls
from labelgap.store.database.connection import open_database
from labelgap.store.decisions import Decisions
from labelgap.store.documents import Documents
from labelgap.store.forgetting import Eraser
from labelgap.store.labels import Labels
from labelgap.store.pruning import Pruner
from labelgap.store.runs import Runs
from labelgap.store.uploads import Uploads
from labelgap.store.watch import Watches
from labelgap.store.watch_turns import WatchTurns


class Store:
    def __init__(self, settings: Settings) -> None:
        self.database = open_database(settings)
        self.documents = Documents(self.database)
        self.readings = Cache(self.database, ReadingRow, "document", Reading)
        self.wordings = Cache(self.database, WordingRow, "wording", tuple[Effect, ...])
        self.labels = Labels(self.database)
        self.runs = Runs(self.database)
        self.pruning = Pruner(self.database)
        self.backgrounds = Backgrounds(self.database)
        self.decisions = Decisions(self.database)
        self.accounts = Accounts(self.database)
        self.crawls = Crawls(self.database)
        self.blocks = BlockList(self.database)
        self.forgetting = Eraser(self.database)
        self.watches = Watches(self.database)
        self.watch_turns = WatchTurns(self.database)
        self.uploads = Uploads(self.database)

    def cache(self, kind: str, value: type[Value]) -> Cache[Value]:
        """A cache for values of this type. `kind` names it, and keeps its keys apart from others'."""
        return Cache(self.database, DerivedRow, "key", value, kind=kind)
