"""Everything that is kept in the database."""

from app.core.mention import Effect, Reading
from app.core.settings import Settings
from app.store.accounts import Accounts
from app.store.backgrounds import Backgrounds
from app.store.blocks import Blocks
from app.store.caches import Cache
from app.store.crawls import Crawls
from app.store.database import open_database
from app.store.decisions import Decisions
from app.store.documents import Documents
from app.store.forgetting import Forgetting
from app.store.labels import Labels
from app.store.runs import Runs
from app.store.tables import ReadingRow, WordingRow
from app.store.watch import Watches


class Store:
    def __init__(self, settings: Settings) -> None:
        self.database = open_database(settings)
        self.documents = Documents(self.database)
        self.readings = Cache(self.database, ReadingRow, "document", Reading)
        self.wordings = Cache(self.database, WordingRow, "wording", tuple[Effect, ...])
        self.labels = Labels(self.database)
        self.runs = Runs(self.database)
        self.backgrounds = Backgrounds(self.database)
        self.decisions = Decisions(self.database)
        self.accounts = Accounts(self.database)
        self.crawls = Crawls(self.database)
        self.blocks = Blocks(self.database)
        self.forgetting = Forgetting(self.database)
        self.watches = Watches(self.database)
