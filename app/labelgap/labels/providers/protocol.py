"""What a service that has labels must offer."""

import asyncio
from collections.abc import Awaitable
from typing import Protocol, TypeVar

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.label import Label

FIRST_ANSWER_SECONDS = 4.5
Answer = TypeVar("Answer")


class LabelProvider(Protocol):
    async def labels(self, drug: Drug) -> list[Label]:
        """The current labels of exactly this drug (see `is_label_of`). A failure raises ServiceError."""


async def promptly(request: Awaitable[Answer]) -> Answer:
    """Awaits a provider's first request with a short time limit, so that a dead service is soon given up."""
    try:
        return await asyncio.wait_for(request, FIRST_ANSWER_SECONDS)
    except TimeoutError:
        raise ServiceError(f"gave no usable answer within {FIRST_ANSWER_SECONDS} s") from None
