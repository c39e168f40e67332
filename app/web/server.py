"""Put the web application together and serve it."""

from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from app.core.errors import BadInput
from app.discovery.runner import Runner
from app.discovery.workspace import Workspace
from app.web import api, problems
from app.web.guard import Guard, is_loopback
from app.web.run_queue import RunQueue


def create_app(workspace: Workspace) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="labelgap", version=version("labelgap"), docs_url=None, redoc_url=None)
    app.state.queue = RunQueue(Runner(workspace))
    app.include_router(api.router)
    problems.install(app)
    app.add_middleware(Guard)
    return app


def run_server(workspace: Workspace, host: str, port: int) -> None:
    if not is_loopback(host):
        raise BadInput(
            f"Without accounts, anyone who reaches {host} could read everything. Serve on 127.0.0.1."
        )
    uvicorn.run(create_app(workspace), host=host, port=port)
