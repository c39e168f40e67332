"""`labelgap find`."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from labelgap.cli.terminal import (
    Json,
    Offline,
    open_client,
    print_json,
    progress_display,
    warn,
)
from labelgap.cli.web_search import offer_once
from labelgap.core import limits
from labelgap.core.document import Reporter

Before = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="Use only documents dated before this day."),
]
MinReports = Annotated[int, typer.Option(min=1, help="The fewest independent reports that make a finding.")]
Pages = Annotated[
    int | None,
    typer.Option(
        min=1, max=limits.HITS_PER_SOURCE, help="Hits per source. Without it, 2,000 papers or 100 pages."
    ),
]
Route = Annotated[str | None, typer.Option(help="Leave out products with another route.")]
Sources = Annotated[list[str] | None, typer.Option(help="Use only this source. Repeat for more.")]


def find(
    drug: Annotated[str, typer.Argument(help="A brand, generic or combination name.")],
    source: Sources = None,
    pages: Pages = None,
    url: Annotated[list[str] | None, typer.Option(help="Also read this page. Repeat for more.")] = None,
    label: Annotated[
        list[Path] | None, typer.Option(help="Store this label for the drug, and use it.")
    ] = None,
    offline: Offline = False,
    route: Route = None,
    before: Before = None,
    reporter: Annotated[
        list[Reporter] | None,
        typer.Option(help="Count only what this kind of reporter says. Repeat for more."),
    ] = None,
    min_reports: MinReports = 2,
    listed: Annotated[bool, typer.Option("--all", help="Add the effects that the label lists.")] = False,
    set_aside: Annotated[bool, typer.Option("--set-aside", help="Show what was left out, and why.")] = False,
    sort: Annotated[
        Literal["score", "reports"], typer.Option(help="The order. Listed effects come last.")
    ] = "score",
    top: Annotated[int, typer.Option(min=1, help="Findings to show in the table.")] = 25,
    evidence: Annotated[
        int | None, typer.Option(min=0, help="Passages per finding: 2, or 10 in JSON.")
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Run again even if a stored run is fresh.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Rank a drug's reported side effects that its label lacks."""
    from labelgap.findings.request import checked_request
    from labelgap.findings.views import Order, View

    request = checked_request(
        drug=drug,
        sources=source or (),
        pages=pages,
        urls=url or (),
        offline=offline,
        route=route,
        before=before and before.date(),
        reporters=reporter or (),
        min_reports=min_reports,
    )
    if not (offline or source or as_json):
        offer_once()
    client = open_client()
    with progress_display() as progress:
        reviewed = client.search(request, label or (), progress, refresh=refresh)
    passages = evidence if evidence is not None else View().evidence if as_json else 2
    shown = client.shown(reviewed, View(listed, Order(sort), passages, set_aside))
    if as_json:
        print_json(shown.model_dump(mode="json"))
    else:
        from labelgap.cli.report_text import print_decisions, print_report

        print_report(shown, top, set_aside)
        print_decisions(reviewed)
        if not client.results.is_shown(shown):
            warn(f"The drug's page and exports keep its last whole search. For this one: --run {shown.run}")
