"""What several routes depend on."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel

from labelgap.api.client import Client
from labelgap.core.drug import Drug
from labelgap.findings.request import RunRequest
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.store.runs import RunStatus
from labelgap.store.store import Store
from labelgap.web.problems import NotSearched
from labelgap.web.run_queue import QUEUED_RUNS, RunQueue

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


def latest(
    name: str,
    results: Results,
    run: Annotated[str | None, Query(description="A run's id. By default, the last whole search.")] = None,
) -> Reviewed:
    drug = results.workspace.resources().catalog.resolve(name)
    reviewed = results.latest(drug.key, run, drug.product)
    if reviewed is None:
        raise _not_searched(drug, results.workspace.store)
    return reviewed


def _not_searched(drug: Drug, store: Store) -> NotSearched:
    """A drug that is watched offline is not offered a search that goes online."""
    watches = (RunRequest.model_validate_json(w.request) for w in store.watches.all() if w.drug == drug.key)
    running = (
        r.id for r in store.runs.recent(QUEUED_RUNS) if r.drug == drug.key and r.status is RunStatus.RUNNING
    )
    return NotSearched(drug.name, offline=any(w.offline for w in watches), running=next(running, None))


Latest = Annotated[Reviewed, Depends(latest)]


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
