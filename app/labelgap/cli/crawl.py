"""`labelgap crawl`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.terminal import Json, open_workspace, print_json, progress_display, say, warn
from labelgap.core.errors import LabelgapError

if TYPE_CHECKING:
    from labelgap.ingest.crawling import CrawlResult

PROBLEMS_SHOWN = 10


def crawl(
    url: Annotated[str, typer.Argument(help="A forum, one of its sections, or a thread.")],
    profile: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Selectors for this forum's pages.")
    ] = None,
    pages: Annotated[
        int | None, typer.Option(min=2, help="Stop after this many pages. The next crawl goes on from there.")
    ] = None,
    delay: Annotated[
        float | None, typer.Option(min=0, help="Seconds between requests, if robots.txt asks for no more.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Read every page again.")] = False,
    as_json: Json = False,
) -> None:
    """Collect a forum's posts. Run it again to go on after a stop, or to fetch what is new."""
    from labelgap.ingest import crawling

    options = crawling.CrawlOptions(profile or (), delay, pages, full)
    with progress_display() as progress:
        result = crawling.crawl(
            open_workspace(), url, options, lambda r: progress("crawling", r.pages, pages)
        )
    for address, why in list((result.failed | result.skipped).items())[:PROBLEMS_SHOWN]:
        warn(f"{address} {why}.")
    if as_json:
        print_json(asdict(result))
    else:
        say(_summary(result))
    if result.failed:
        raise LabelgapError("Some pages could not be had. Run the same command again to fetch them.")


def _summary(result: "CrawlResult") -> str:
    posts = result.posts
    parts = [
        (True, f"Read {result.pages:,} pages and added {posts.added:,} posts."),
        (posts.known, f"Already stored: {posts.known:,}."),
        (posts.blocked, f"Blocked: {posts.blocked:,}."),
        (result.skipped, f"Pages skipped: {len(result.skipped):,}."),
        (result.waiting, f"Lists and threads left for the next crawl: {result.waiting:,}."),
    ]
    return " ".join(words for applies, words in parts if applies)
