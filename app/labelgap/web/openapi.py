"""Complete the OpenAPI schema with what no one route declares: tokens, and the parameters that many share."""

from typing import Any

from fastapi import FastAPI

from labelgap.web.access import OPEN_PATHS

_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "Needed once the server has accounts. A reader's token can only read.",
}
_NO_TOKEN = {
    "description": "The server has accounts, and no valid token came.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
}

_DRUG = "A brand, generic or combination name, such as `Lipitor`."
_SCREENING = {"screening_id": "The id in the address that starting the screening gave."}
# By how a route's path starts, and then by name. A later entry wins, and a parameter's own over all.
_SHARED = {
    "/": {"page": "Which page of the list, counted from 1. One past the end gives the last."},
    "/api/drugs/{name}": {
        "name": _DRUG,
        "effect_id": "A finding's `effect_id`, such as `hair-loss`.",
        "q": "Keep only the effects that these words name.",
        "among": "`single` gives the effects with one report, in place of the ranked findings.",
        "verdict": "Keep only findings with this verdict. `beyond` is all but the listed.",
        "decision": "Keep only findings with this decision. `open` is those that await one.",
        "source": "Keep only findings with a report from this source, such as `pubmed` or `imported`.",
        "serious": "Keep only serious effects.",
        "sort": "The order of the findings.",
        "effect": "An `effect_id`, to page through all of that one effect's passages.",
        "reason": "Why the effects were set aside: one of the reply's `reasons`. By default, the first.",
    },
    "/api/drugs/{name}/unrecognized": {
        "offline": "Use stored documents and labels only.",
        "source": "A source to read, such as `pubmed` or `imported`. Repeat for more. By default, all.",
        "pages": "Hits to take per source. By default, 2,000 papers or 100 web pages.",
        "route": "Leave out documents about products with another route than this, such as `oral`.",
        "before": "Use only documents dated before this day, written as 2024-01-31.",
        "reporter": "Whose reports count. Repeat for more. By default, everyone's.",
        "min_reports": "The fewest independent reports that make a finding.",
    },
    "/drugs/{name}": {"name": _DRUG, "suffix": "The file's format."},
    "/api/runs/": {"run_id": "The `id` that starting the run gave.", "sort": "The order of the findings."},
    "/api/names/drugs": {"classes": "Suggest classes, such as `statins`, as well as drugs."},
    "/api/screenings/": _SCREENING,
    "/screenings/": _SCREENING,
    "/api/decisions/": {"decision_id": "The `id` of an entry in a drug's history."},
    "/api/names/": {"q": "What has been typed so far."},
    "/api/document": {
        "key": "A passage's `document`.",
        "start": "The first character to mark, counted from 0.",
        "end": "The character after the last one to mark.",
        "drug": "The drug for which to show the reviewers' judgement of it.",
        "run": "The run that it was opened from. By default, the one on the drug's page.",
    },
}


def install(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _completed(generate())

    app.openapi = openapi  # type: ignore[method-assign]


def _completed(schema: dict[str, Any]) -> dict[str, Any]:
    schema["components"]["securitySchemes"] = {"Bearer": _TOKEN}
    for path, methods in schema["paths"].items():
        shared = {
            name: words
            for start, names in _SHARED.items()
            if path.startswith(start)
            for name, words in names.items()
        }
        for operation in methods.values():
            if path not in OPEN_PATHS:
                operation["security"] = [{"Bearer": []}]
                operation["responses"].setdefault("401", _NO_TOKEN)
            for parameter in operation.get("parameters", ()):
                if parameter["name"] in shared:
                    parameter.setdefault("description", shared[parameter["name"]])
    return schema
