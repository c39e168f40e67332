"""Who is using the server."""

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
    # Whoever sits at this computer, when there are no accounts. They have nothing to sign out of.
    local: bool = False

    @property
    def can_review(self) -> bool:
        return self.role is Access.REVIEWER
