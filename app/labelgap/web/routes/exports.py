"""The routes that export a drug's findings, an effect's assessment or one case as files."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from labelgap.api.exporting import Exporter
from labelgap.core import limits
from labelgap.review.export.files import Export, NothingToExport
from labelgap.review.export.formats import MEDIA_TYPES, Format, chosen_format
from labelgap.review.export.printing.html_page import POLICY
from labelgap.web.access import Viewer
from labelgap.web.dependencies import TheClient, latest
from labelgap.web.guard import refuse_other_sites
from labelgap.web.problems import documented
from labelgap.web.rendering import with_query

router = APIRouter(
    responses=documented(
        _404="No run on this drug is stored, or nothing to export.", _422="A bad name or option."
    )
)


@dataclass(frozen=True)
class _Wanted:
    """What a request asks for, in any format."""

    request: Request
    user: Viewer
    client: TheClient
    name: str
    effect: Annotated[
        str | None, Query(max_length=limits.TERM_CHARACTERS, description="Write up this one effect.")
    ] = None
    case: Annotated[
        str | None, Query(description="A case of the effect: its number, its PMID or its document's key.")
    ] = None
    listed: Annotated[
        bool, Query(alias="all", description="Add listed effects or, with `effect`, every case.")
    ] = False
    unreviewed: Annotated[bool, Query(description="In the dossier, also write up what is undecided.")] = False
    run: Annotated[str | None, Query(description="A run's id. By default, the last whole search.")] = None

    def export(self, named: Format, *, on_screen: bool = False) -> Export:
        """Opening a page or a file never starts a search, so an effect is written up from what is stored."""
        suffix = chosen_format(named, None, effect=self.effect is not None, case=self.case is not None)
        exporter = Exporter(self.client, self.user.name, self._address if on_screen else None)
        try:
            if self.effect is not None:
                refuse_other_sites(self.request, "write up an effect")
                return exporter.of_effect(
                    self.name, self.effect, suffix, self.case, whole=self.listed, run=self.run, offline=True
                )
            reviewed = latest(self.name, self.client.results, self.run)
            return exporter.of_run(reviewed, suffix, listed=self.listed, unreviewed=self.unreviewed)
        except NothingToExport as error:
            raise HTTPException(404, str(error)) from None

    def _address(self, suffix: Format, **options: str | None) -> str:
        page = "dossier" if self.effect is None else "assessment"
        file = page if suffix == "html" else f"export.{suffix}"
        return with_query(f"/drugs/{quote(self.name, safe='')}/{file}", self.request, **options)


Wanted = Annotated[_Wanted, Depends()]


@router.get(
    "/drugs/{name}/export.{suffix}",
    response_class=Response,
    responses={200: {"content": {each.partition(";")[0]: {} for each in MEDIA_TYPES.values()}}},
)
def export(suffix: Format, wanted: Wanted) -> Response:
    """The findings, papers, signals or dossier. With `effect`, its assessment; with `case`, a draft."""
    return _reply(wanted.export(suffix), "attachment")


@router.get("/drugs/{name}/dossier", include_in_schema=False)
@router.get("/drugs/{name}/assessment", include_in_schema=False)
def printable(wanted: Wanted) -> Response:
    return _reply(wanted.export("html", on_screen=True), "inline")


def _reply(made: Export, disposition: str) -> Response:
    headers = {
        "Content-Disposition": f'{disposition}; filename="{made.name}"',
        "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    }
    return Response(made.content, headers=headers, media_type=made.media_type)
