"""`labelgap forget`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.terminal import Json, open_workspace, print_json, say, warn
from labelgap.core.errors import BadInput

if TYPE_CHECKING:
    from labelgap.run.workspace import Workspace
    from labelgap.store.forgetting import Erasure

cli = typer.Typer(
    help="Erase a post, an author or a site, and block its return. This cannot be undone.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only count what would be erased.")]


@cli.command()
def post(
    key_or_url: Annotated[str, typer.Argument(help="As `find --json` gives them: `document` or `url`.")],
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Forget one post, or any other document."""
    from labelgap.ingest.forgetting import erasure_of_post

    workspace = open_workspace(existing=True)
    _forget(workspace, erasure_of_post(workspace, key_or_url), dry_run, as_json)


@cli.command()
def author(
    name: Annotated[str, typer.Argument(help="The name that they write under.")],
    site: Annotated[str | None, typer.Option(help="Only on this site; others may use the name too.")] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Forget all that one person wrote."""
    from labelgap.ingest.forgetting import erasure_of_author

    workspace = open_workspace(existing=True)
    _forget(workspace, erasure_of_author(workspace, name, site), dry_run, as_json)


@cli.command()
def site(
    host: Annotated[str, typer.Argument(help="Such as forum.example.org. Its subdomains go too.")],
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Forget all that came from one site."""
    from labelgap.ingest.forgetting import erasure_of_site

    workspace = open_workspace(existing=True)
    _forget(workspace, erasure_of_site(workspace, host), dry_run, as_json)


def _forget(workspace: "Workspace", erasure: "Erasure", dry_run: bool, as_json: bool) -> None:
    from labelgap.ingest.forgetting import forget

    if dry_run:
        counts: dict[str, object] = {"documents": len(erasure.documents)}
        summary = f"Documents that would be erased: {len(erasure.documents):,}."
    else:
        done = forget(workspace, erasure)
        counts = asdict(done)
        summary = f"Blocked from now on. Documents erased: {done.documents:,}. Runs rewritten: {done.runs:,}."
        if not done.overwritten:
            warn("The database's log still holds the old bytes. docs/operating.md says when they go.")
    if as_json:
        print_json(counts)
    if not (dry_run or erasure.documents):
        raise BadInput(
            "No stored document matches, so nothing was erased. Check the spelling and the site. "
            "What was given is blocked from now on."
        )
    if not as_json:
        say(summary)
