"""The routes that export a drug's findings as files."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response

from labelgap.review.export import FORMATS, ExportContent, export_content, file_name
from labelgap.review.export.dossier import POLICY
from labelgap.web.access import Viewer
from labelgap.web.dependencies import Latest, Results
from labelgap.web.problems import documented

router = APIRouter(responses=documented(_404="No run on this drug is stored.", _422="A bad name or option."))


def _content(
    user: Viewer,
    reviewed: Latest,
    results: Results,
    listed: Annotated[bool, Query(alias="all", description="Add the effects that the label lists.")] = False,
) -> ExportContent:
    results.workspace.store.runs.keep(reviewed.report.run)
    return export_content(reviewed, results.workspace.store.documents, user.name, listed=listed)


Exported = Annotated[ExportContent, Depends(_content)]


@router.get(
    "/drugs/{name}/export.{suffix}",
    response_class=Response,
    responses={200: {"content": {each.media_type.partition(";")[0]: {} for each in FORMATS.values()}}},
)
def export(suffix: Literal["csv", "xlsx", "ris", "html", "faers.csv"], content: Exported) -> Response:
    """The findings with their decisions, the papers for a reference manager, the dossier or the signals."""
    return _file(content, suffix, "attachment")


@router.get("/drugs/{name}/dossier", include_in_schema=False)
def dossier(content: Exported) -> Response:
    return _file(content, "html", "inline")


def _file(content: ExportContent, suffix: str, disposition: str) -> Response:
    headers = {
        "Content-Disposition": f'{disposition}; filename="{file_name(content, suffix)}"',
        "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    }
    return Response(FORMATS[suffix].write(content), headers=headers, media_type=FORMATS[suffix].media_type)
