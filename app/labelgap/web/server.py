"""Put the web application together and serve it."""

import socket
import threading
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles

from labelgap.api.client import Client
from labelgap.core.errors import BadInput, StoreError
from labelgap.core.log import log_as_json
from labelgap.review.watch.schedule import WatchChecker
from labelgap.run.workspace import Workspace
from labelgap.sources.search.table import SOURCES
from labelgap.web import access, monitoring, openapi, problems
from labelgap.web.guard import SafeHeaders
from labelgap.web.jobs import Jobs
from labelgap.web.routes import (
    api_page,
    asking,
    decisions,
    drugs,
    exports,
    faers,
    findings,
    labels,
    loaded,
    models,
    passages,
    reading,
    runs,
    screenings,
    search,
    sign_in,
    uploads,
    watch,
)
from labelgap.web.routes.runs import Bodies
from labelgap.web.run_queue import RunQueue

ROUTERS = (
    runs.router,
    reading.router,
    monitoring.router,
    search.router,
    asking.router,
    screenings.router,
    drugs.router,
    passages.router,
    findings.router,
    labels.router,
    decisions.router,
    uploads.router,
    loaded.router,
    exports.router,
    faers.router,
    watch.router,
    models.router,
    api_page.router,
    sign_in.router,
)


def create_app(workspace: Workspace, host: str = "127.0.0.1") -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="labelgap", version=version("labelgap"), docs_url=None, redoc_url=None)
    client = app.state.client = Client(workspace)
    app.state.queue, app.state.bodies = RunQueue(client.results.runner), Bodies(client)
    app.state.checker = WatchChecker(client.results.runner)
    app.state.count_unseen = partial(_count_unseen, workspace)
    app.state.questions = asking.Questions(client.asker, workspace.store.blocks)
    app.state.screenings = Jobs[bool]()
    # A line above every page, for the demonstration.
    app.state.banner = None
    for router in ROUTERS:
        app.include_router(router)
    app.add_api_route("/static/css/sources.css", _source_colours, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("labelgap.web", "static")]))
    problems.install(app)
    openapi.install(app)
    access.install(app, workspace, host)
    app.add_middleware(SafeHeaders)
    monitoring.install(app, workspace.settings.log_requests)
    return app


def run_server(app: FastAPI, host: str, port: int, on_listening: Callable[[str], None]) -> None:
    """`on_listening` is given the server's address, once a browser that goes there will be answered."""
    with _listen(host, port) as listener:
        # asyncio does this only for sockets of its own making. Without it, each reply waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=_warm_up, args=(app.state.client.workspace,), daemon=True).start()
        on_listening(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        log_as_json()
        app.state.checker.start()
        uvicorn.Server(uvicorn.Config(app, access_log=False, log_config=None)).run([listener])


def _count_unseen(workspace: Workspace) -> int:
    """For the Inbox link of every page, even of the one that says that the database is down."""
    try:
        return workspace.store.watches.count_unseen()
    except StoreError:
        return 0


async def _source_colours() -> Response:
    """A style sheet, because the pages' security policy allows no style in the page itself."""
    rule = '[data-source="{}"] {{ --series: {}; }}\n'
    rules = (rule.format(name, source.colour) for name, source in SOURCES.items() if source.colour)
    return Response("".join(rules), media_type="text/css")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error


def _warm_up(workspace: Workspace) -> None:
    """Load the name tables while the first page is being read, not at the first key press."""
    resources = workspace.resources()
    resources.catalog.suggest("a")
    resources.readers.finder.find("")
