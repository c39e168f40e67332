"""`labelgap serve`."""

from typing import Annotated

import typer

from app.cli.terminal import open_workspace


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the HTTP API."""
    from app.web.server import run_server

    run_server(open_workspace(), host, port)
