"""The routes /health, /ready and /metrics, and the log of requests."""

import time
from collections.abc import Callable

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest
from prometheus_client.process_collector import ProcessCollector
from prometheus_client.registry import CollectorRegistry
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from labelgap.core.errors import StoreError
from labelgap.core.log import LOG
from labelgap.web.access import Viewer
from labelgap.web.dependencies import Queue
from labelgap.web.problems import documented
from labelgap.web.run_queue import RunQueue

router = APIRouter()

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_REQUEST_SECONDS = (0.005, 0.02, 0.1, 0.5, 2, 10, 60)
_RUN_SECONDS = (1, 5, 15, 60, 300, 1_800)


class Metrics:
    def __init__(self, queue: RunQueue) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "labelgap_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self.request_seconds = Histogram(
            "labelgap_request_seconds",
            "Time to answer.",
            ["route"],
            registry=registry,
            buckets=_REQUEST_SECONDS,
        )
        runs = Histogram(
            "labelgap_run_seconds",
            "Runs that ended here.",
            ["outcome"],
            registry=registry,
            buckets=_RUN_SECONDS,
        )
        queue.runner.on_end = lambda outcome, seconds: runs.labels(outcome).observe(seconds)
        store = queue.runner.workspace.store
        self._gauge("labelgap_runs_queued", "Runs that this server works on or has waiting.", queue.length)
        self._gauge("labelgap_runs_going", "Runs in progress in any process.", store.runs.count_running)
        self._gauge("labelgap_documents", "Stored documents.", store.documents.count)

    def _gauge(self, name: str, meaning: str, measure: Callable[[], int]) -> None:
        Gauge(name, meaning, registry=self.registry).set_function(measure)


class MetricsMiddleware:
    """Counts and logs requests by their route's pattern, so that no drug name or query is recorded."""

    def __init__(self, app: ASGIApp, metrics: Metrics, logged: bool) -> None:
        self._app = app
        self._metrics = metrics
        self._logged = logged

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            if scope["type"] == "http":
                self._record(scope, status, time.perf_counter() - began)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.request_seconds.labels(route).observe(seconds)
        if self._logged:
            fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
            LOG.info("request", extra=fields)


def install(app: FastAPI, logged: bool) -> None:
    app.state.metrics = Metrics(app.state.queue)
    app.add_middleware(MetricsMiddleware, metrics=app.state.metrics, logged=logged)


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers as long as the server does."""
    return {"status": "ok"}


@router.get("/ready", responses=documented(_503="The database cannot be used."))
def ready(queue: Queue) -> dict[str, str]:
    """Whether this server should be sent requests."""
    try:
        queue.runner.workspace.store.database.check_revision()
    except StoreError as error:
        # Anyone may ask, so the cause, which names the database, goes only to the log.
        LOG.warning("not ready", extra={"cause": str(error)})
        raise HTTPException(503, "The database cannot be used. Run `labelgap doctor`.") from None
    return {"status": "ready"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request, _user: Viewer) -> Response:
    """This server's counts and timings, for Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
