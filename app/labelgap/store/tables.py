"""The database's tables. A change here needs a migration in `migrations/versions`."""

import datetime

from sqlmodel import Field, SQLModel, UniqueConstraint


class DocumentRow(SQLModel, table=True):
    __tablename__ = "document"
    # Ids are never reused, so the highest one tells whether anything was added.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)
    # "imported", or the online source that first brought it.
    origin: str = Field(index=True)
    kind: str
    text: str
    title: str | None
    url: str | None
    doi: str | None
    date: datetime.date | None
    product: str | None = Field(index=True)
    condition: str | None
    author: str | None
    reporter: str | None
    study_type: str | None
    collection: str | None
    row: str | None = Field(index=True)
    person: str | None


class ReadingRow(SQLModel, table=True):
    """What one version of the reader found in a document."""

    __tablename__ = "reading"

    document: str = Field(primary_key=True, foreign_key="document.key", ondelete="CASCADE")
    version: str = Field(primary_key=True)
    data: str


class WordingRow(SQLModel, table=True):
    """The effects that one version of the dictionary and encoder gives a wording."""

    __tablename__ = "wording"

    version: str = Field(primary_key=True)
    wording: str = Field(primary_key=True)
    data: str


class DerivedRow(SQLModel, table=True):
    """Any other value that is slow to work out. Only its newest version is kept, and `forget` clears all."""

    __tablename__ = "derived"

    kind: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    version: str
    data: str


class LabelRow(SQLModel, table=True):
    """One version of a label. Older versions stay, because stored runs name them."""

    __tablename__ = "label"
    __table_args__ = (UniqueConstraint("drug", "digest"), {"sqlite_autoincrement": True})

    id: int | None = Field(default=None, primary_key=True)
    drug: str
    digest: str
    origin: str
    # Seconds since the epoch, like every time in the store.
    checked: float
    data: str


class RunRow(SQLModel, table=True):
    __tablename__ = "run"

    id: str = Field(primary_key=True)
    drug: str
    request: str
    request_digest: str = Field(index=True)
    status: str
    # When it began, or when a person last asked for it again.
    created: float
    # Whoever works on the run keeps moving this on. Once it has passed, the run is dead.
    lease: float
    progress: str
    finished: float | None
    inputs_digest: str | None
    # A `runs.Coverage`, once it is done.
    coverage: int | None
    error_kind: str | None
    error: str | None
    # Refers to documents by key and offset, and holds no passages.
    report: str | None


class BackgroundRow(SQLModel, table=True):
    """Counts over many drugs, against which one drug's reports stand out or don't."""

    __tablename__ = "background"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    created: float
    # The models and options that made the counts. Runs compare only with a background made as they are.
    basis: str
    data: str
