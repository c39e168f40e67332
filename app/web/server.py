"""Put the web application together and serve it."""

from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from app.discovery.runner import Runner
from app.discovery.workspace import Workspace
from app.web import access, api, problems
from app.web.run_queue import RunQueue


def create_app(workspace: Workspace, host: str = "127.0.0.1") -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="labelgap", version=version("labelgap"), docs_url=None, redoc_url=None)
    app.state.queue = RunQueue(Runner(workspace))
    app.include_router(api.router)
    problems.install(app)
    access.install(app, workspace, host)
    return app


def run_server(workspace: Workspace, host: str, port: int) -> None:
    uvicorn.run(create_app(workspace, host), host=host, port=port)
