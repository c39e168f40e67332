"""Stored accounts, the hashes of their sessions and API tokens, and recent failed sign-ins."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlmodel import Field, SQLModel

from labelgap.core.user import Access, User
from labelgap.store.database.connection import Repository


class AccountRow(SQLModel, table=True):
    __tablename__ = "account"

    name: str = Field(primary_key=True)
    role: str
    password_hash: str
    created: float


class CredentialRow(SQLModel, table=True):
    """A session or an API token. Only a hash of its secret is stored."""

    __tablename__ = "credential"
    # A revoked token's number must never come to mean another token.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    account: str = Field(foreign_key="account.name", ondelete="CASCADE")
    kind: str
    digest: str = Field(unique=True)
    purpose: str
    created: float
    expires: float | None


class AttemptRow(SQLModel, table=True):
    """A failed or unfinished sign-in. `subject` is a hash of the name that was tried, or of the address."""

    __tablename__ = "attempt"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    subject: str = Field(index=True)
    created: float


_ACCOUNTS = SQLModel.metadata.tables[AccountRow.__tablename__]
_CREDENTIALS = SQLModel.metadata.tables[CredentialRow.__tablename__]
_ATTEMPTS = SQLModel.metadata.tables[AttemptRow.__tablename__]


class CredentialKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    account: str
    purpose: str
    created: float
    expires: float | None


class Accounts(Repository):
    def add(self, user: User, password_hash: str) -> bool:
        """Adds an account. Returns False if the name is taken."""
        row = {"name": user.name, "role": user.role, "password_hash": password_hash, "created": time.time()}
        statement = self._database.insert(_ACCOUNTS).on_conflict_do_nothing().returning(_ACCOUNTS.c.name)
        with self._database.writing() as connection:
            return connection.scalar(statement, row) is not None

    def remove(self, name: str) -> None:
        self._database.write(_ACCOUNTS.delete().where(_ACCOUNTS.c.name == name))

    def users(self) -> list[User]:
        query = select(_ACCOUNTS.c.name, _ACCOUNTS.c.role).order_by(_ACCOUNTS.c.name)
        return [User(row.name, Access(row.role)) for row in self._database.rows(query)]

    def password_hash(self, name: str) -> str | None:
        return self._database.value(select(_ACCOUNTS.c.password_hash).where(_ACCOUNTS.c.name == name))

    def set_password(self, name: str, password_hash: str) -> None:
        """Stores a new password hash, and ends the account's sessions."""
        sessions = (_CREDENTIALS.c.account == name) & (_CREDENTIALS.c.kind == CredentialKind.SESSION)
        with self._database.writing() as connection:
            connection.execute(
                _ACCOUNTS.update().where(_ACCOUNTS.c.name == name).values(password_hash=password_hash)
            )
            connection.execute(_CREDENTIALS.delete().where(sessions))

    def set_role(self, name: str, role: Access) -> None:
        self._database.write(_ACCOUNTS.update().where(_ACCOUNTS.c.name == name).values(role=role))

    def open_session(self, name: str, password_hash: str, digest: str, seconds: float) -> bool:
        """Stores a session. Returns False if the account has gone, or has another password by now."""
        now = time.time()
        unchanged = (_ACCOUNTS.c.name == name) & (_ACCOUNTS.c.password_hash == password_hash)
        row = {
            "account": name,
            "kind": CredentialKind.SESSION,
            "digest": digest,
            "purpose": "",
            "created": now,
        }
        with self._database.writing() as connection:
            connection.execute(_CREDENTIALS.delete().where(_CREDENTIALS.c.expires <= now))
            if found := connection.scalar(select(_ACCOUNTS.c.name).where(unchanged)):
                connection.execute(_CREDENTIALS.insert(), row | {"expires": now + seconds})
        return bool(found)

    def close_session(self, digest: str) -> None:
        self._revoke(CredentialKind.SESSION, _CREDENTIALS.c.digest == digest)

    def add_token(self, name: str, digest: str, purpose: str, seconds: float | None) -> Token:
        now = time.time()
        row = {"account": name, "purpose": purpose, "created": now, "expires": seconds and now + seconds}
        statement = _CREDENTIALS.insert().values(kind=CredentialKind.TOKEN, digest=digest, **row)
        with self._database.writing() as connection:
            return Token(*connection.execute(statement.returning(*_token_columns())).one())

    def tokens(self) -> list[Token]:
        query = select(*_token_columns()).where(_valid(CredentialKind.TOKEN)).order_by(_CREDENTIALS.c.id)
        return [Token(*row) for row in self._database.rows(query)]

    def revoke_token(self, number: int) -> bool:
        return self._revoke(CredentialKind.TOKEN, _CREDENTIALS.c.id == number)

    def user_for(self, kind: CredentialKind, digest: str) -> User | None:
        query = select(_ACCOUNTS.c.name, _ACCOUNTS.c.role).join_from(_CREDENTIALS, _ACCOUNTS)
        row = self._database.first(query.where(_valid(kind), _CREDENTIALS.c.digest == digest))
        return User(row.name, Access(row.role)) if row else None

    def attempt(self, allowances: Mapping[str, int], seconds: float) -> list[int] | None:
        """Records a sign-in for each subject and returns the rows' ids, or None if one is at its limit."""
        now = time.time()
        counts = select(_ATTEMPTS.c.subject, func.count()).where(_ATTEMPTS.c.subject.in_(allowances))
        with self._database.writing() as connection:
            connection.execute(_ATTEMPTS.delete().where(_ATTEMPTS.c.created <= now - seconds))
            spent = connection.execute(counts.group_by(_ATTEMPTS.c.subject)).all()
            if any(count >= allowances[subject] for subject, count in spent):
                return None
            rows = [{"subject": subject, "created": now} for subject in allowances]
            return list(connection.scalars(_ATTEMPTS.insert().returning(_ATTEMPTS.c.id), rows))

    def clear_attempts(self, subject: str, attempts: Sequence[int] = ()) -> None:
        """Deletes all of a subject's attempts, and also those with the ids in `attempts`."""
        forgiven = (_ATTEMPTS.c.subject == subject) | _ATTEMPTS.c.id.in_(attempts)
        self._database.write(_ATTEMPTS.delete().where(forgiven))

    def _revoke(self, kind: CredentialKind, which: ColumnElement[bool]) -> bool:
        statement = _CREDENTIALS.delete().where(_CREDENTIALS.c.kind == kind, which)
        return bool(self._database.write(statement))


def _valid(kind: CredentialKind) -> ColumnElement[bool]:
    expires = _CREDENTIALS.c.expires
    return (_CREDENTIALS.c.kind == kind) & (expires.is_(None) | (expires > time.time()))


def _token_columns() -> list[ColumnElement[Any]]:
    return [_CREDENTIALS.c[field.name] for field in fields(Token)]
