"""A user of the server, and what they may do."""

import getpass
from dataclasses import dataclass
from enum import StrEnum


class Access(StrEnum):
    """A reader sees stored results. A reviewer also starts runs, uploads and decides."""

    READER = "reader"
    REVIEWER = "reviewer"


@dataclass(frozen=True, slots=True)
class User:
    name: str
    role: Access
    # True for the person at this computer when there are no accounts, who doesn't sign in or out.
    local: bool = False

    @property
    def can_review(self) -> bool:
        return self.role is Access.REVIEWER


def local_user() -> User:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):
        # A container may run under a user id that has no name.
        name = "local"
    return User(name, Access.REVIEWER, local=True)
