"""What several routes depend on."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from pydantic import BaseModel

from labelgap.api.client import Client
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.web.run_queue import RunQueue

Value = TypeVar("Value")


async def _queue(request: Request) -> RunQueue:
    queue: RunQueue = request.app.state.queue
    return queue


async def _client(request: Request) -> Client:
    client: Client = request.app.state.client
    return client


async def _results(request: Request) -> ResultRepository:
    return (await _client(request)).results


TheClient = Annotated[Client, Depends(_client)]
Queue = Annotated[RunQueue, Depends(_queue)]
Results = Annotated[ResultRepository, Depends(_results)]
PageNumber = Annotated[int, Query(ge=1)]


def _latest(
    name: str,
    results: Results,
    run: Annotated[str | None, Query(description="A run's id. By default, the last whole search.")] = None,
) -> Reviewed:
    drug = results.workspace.resources().catalog.resolve(name)
    reviewed = results.latest(drug.key, run, drug.product)
    if reviewed is None:
        raise HTTPException(404, f"{drug.name} has not been searched for yet.")
    return reviewed


Latest = Annotated[Reviewed, Depends(_latest)]


class Paging(BaseModel):
    page: int
    pages: int
    skipped: int
    total: int


def paged(items: Sequence[Value], page: int, size: int) -> tuple[Sequence[Value], Paging]:
    """A page past the end is the last one, since a list can shrink while it is being read."""
    pages = max(1, -(-len(items) // size))
    page = min(page, pages)
    skipped = (page - 1) * size
    return items[skipped : skipped + size], Paging(page=page, pages=pages, skipped=skipped, total=len(items))
