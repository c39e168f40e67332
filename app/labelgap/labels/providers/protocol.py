"""What a service that has labels must offer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.label import Label, SectionKind


class LabelProvider(Protocol):
    async def labels(self, drug: Drug) -> list[Label]:
        """The current labels of exactly this drug (see `is_label_of`).

        A failure raises ServiceError, or PartlyFetched if some labels had come by then.
        """


class PartlyFetched(ServiceError):
    """A service failed after it had sent these labels."""

    def __init__(self, message: str, labels: list[Label]) -> None:
        super().__init__(message)
        self.labels = labels


@contextmanager
def keeping(labels: list[Label]) -> Iterator[None]:
    """Makes a failure in the block a PartlyFetched, if `labels` holds any by then."""
    try:
        yield
    except ServiceError as error:
        if labels:
            raise PartlyFetched(f"sent only some of its labels, and then {error}", labels) from error
        raise


def has_prescription_label(labels: Iterable[Label]) -> bool:
    """The Drug Facts of a product sold over the counter have no section on adverse reactions."""
    return any(
        section.kind is SectionKind.ADVERSE_REACTIONS for label in labels for section in label.sections
    )
