"""What several routes depend on."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from pydantic import BaseModel

from app.review.desk import Desk
from app.review.overlay import Reviewed
from app.web.run_queue import RunQueue

Item = TypeVar("Item")


async def _queue(request: Request) -> RunQueue:
    queue: RunQueue = request.app.state.queue
    return queue


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


Queue = Annotated[RunQueue, Depends(_queue)]
TheDesk = Annotated[Desk, Depends(_desk)]
PageNumber = Annotated[int, Query(ge=1)]


def _latest(
    name: str,
    desk: TheDesk,
    run: Annotated[str | None, Query(description="A run's id. By default, the last whole search.")] = None,
) -> Reviewed:
    drug = desk.workspace.toolkit().catalog.resolve(name)
    reviewed = desk.latest(drug.key, run, drug.product)
    if reviewed is None:
        raise HTTPException(404, f"{drug.name} has not been searched for yet.")
    return reviewed


Latest = Annotated[Reviewed, Depends(_latest)]


class Paging(BaseModel):
    page: int
    pages: int
    skipped: int
    total: int


def paged(items: Sequence[Item], page: int, size: int) -> tuple[Sequence[Item], Paging]:
    """A page past the end is the last one, since a list can shrink while it is being read."""
    pages = max(1, -(-len(items) // size))
    page = min(page, pages)
    skipped = (page - 1) * size
    return items[skipped : skipped + size], Paging(page=page, pages=pages, skipped=skipped, total=len(items))
