"""Create accounts, check passwords, and issue sessions and API tokens. `store.accounts` stores them."""

import hashlib
import re
import secrets
import threading

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from labelgap.core.errors import BadInput, Busy
from labelgap.core.user import Access, User
from labelgap.store.accounts import Accounts, CredentialKind, Token

DAY_SECONDS = 86_400
SESSION_SECONDS = 7 * DAY_SECONDS
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 1_000
FAILURES_PER_NAME, FAILURES_PER_ADDRESS, FAILURE_SECONDS = 5, 30, 15 * 60
# Makes a leaked token recognisable, to a person or to a secret scanner.
TOKEN_PREFIX = "labelgap_"

_NAME = re.compile(r"\w[\w.@+-]{0,63}")
# Each password hash takes 64 MB, so only two sign-ins are checked at a time.
_hashing = threading.Semaphore(2)


def unused_name(accounts: Accounts, name: str) -> str:
    """Returns the name in lower case. Raises BadInput if it is malformed or taken."""
    if not _NAME.fullmatch(folded := _normal_name(name)):
        raise BadInput(f"{name[:80]!r} cannot be a name. Use up to 64 letters, digits and . _ @ + -")
    if accounts.password_hash(folded):
        raise _taken(folded)
    return folded


def known_name(accounts: Accounts, name: str) -> str:
    if not accounts.password_hash(folded := _normal_name(name)):
        raise BadInput(f"There is no account called {name[:80]!r}. `labelgap user list` shows them.")
    return folded


def add_user(accounts: Accounts, name: str, role: Access, password: str) -> User:
    user = User(unused_name(accounts, name), role)
    if not accounts.add(user, _new_hash(password)):
        raise _taken(user.name)
    return user


def change_password(accounts: Accounts, name: str, password: str) -> None:
    """Sets a new password, ends the account's sessions and clears its failed sign-ins."""
    name = known_name(accounts, name)
    accounts.set_password(name, _new_hash(password))
    accounts.clear_attempts(_digest(f"name {name}"))


def sign_in(accounts: Accounts, name: str, password: str, address: str) -> str | None:
    """Returns a new session's secret, or None. An unknown name takes as long as a wrong password."""
    name = _normal_name(name)
    by_name, by_address = _digest(f"name {name}"), _digest(f"address {address}")
    # Counted before the check, so that guesses sent at the same moment cannot pass the limit together.
    attempt = accounts.attempt(
        {by_name: FAILURES_PER_NAME, by_address: FAILURES_PER_ADDRESS}, FAILURE_SECONDS
    )
    if attempt is None:
        raise Busy(f"Too many failed sign-ins. Try again in {FAILURE_SECONDS // 60} minutes.")
    stored, secret = accounts.password_hash(name), secrets.token_urlsafe(32)
    if _matches(stored, password) and accounts.open_session(
        name, stored or "", _digest(secret), SESSION_SECONDS
    ):
        accounts.clear_attempts(by_name, attempt)
        return secret
    return None


def sign_out(accounts: Accounts, secret: str) -> None:
    accounts.close_session(_digest(secret))


def issue_token(accounts: Accounts, name: str, purpose: str, days: int | None) -> tuple[Token, str]:
    """Returns a new API token's record and its secret. Only a hash of the secret is stored."""
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    seconds = days and days * DAY_SECONDS
    return accounts.add_token(
        known_name(accounts, name), _digest(secret), _encodable(purpose), seconds
    ), secret


def user_for(accounts: Accounts, kind: CredentialKind, secret: str) -> User | None:
    return accounts.user_for(kind, _digest(secret))


def _new_hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise BadInput(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters.")
    return PasswordHasher().hash(_encodable(password))


def _matches(stored: str | None, password: str) -> bool:
    with _hashing:
        if stored is None:
            PasswordHasher().hash(_encodable(password))
            return False
        try:
            return PasswordHasher().verify(stored, _encodable(password))
        except VerificationError:
            return False


def _digest(secret: str) -> str:
    """A fast hash. That is enough, because sessions and tokens are 256 random bits."""
    return hashlib.sha256(_encodable(secret).encode()).hexdigest()


def _normal_name(name: str) -> str:
    return _encodable(name).strip().lower()


def _encodable(text: str) -> str:
    """Escapes lone surrogates, which arguments and JSON can hold and a hash or the database cannot."""
    return text.encode(errors="backslashreplace").decode()


def _taken(name: str) -> BadInput:
    return BadInput(f"There is already an account called {name!r}. `labelgap user password` resets it.")
