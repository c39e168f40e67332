"""`labelgap serve`."""

from typing import Annotated

import typer

from app.cli.terminal import open_workspace, warn

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Serve the review pages and the HTTP API."""
    from app.web.server import create_app, run_server

    app = create_app(open_workspace(), host)
    run_server(app, host, port, lambda address: warn(f"The workbench is at {address}"))
