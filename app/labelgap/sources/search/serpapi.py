"""Google's results, through SerpApi."""

from pydantic import AliasPath, BaseModel, Field

from labelgap.core.errors import ServiceError
from labelgap.sources.net.http import HttpClient
from labelgap.sources.net.replies import Reply
from labelgap.sources.search.web import Hit, ResultPage


class _Results(BaseModel):
    status: str = Field("", validation_alias=AliasPath("search_metadata", "status"))
    error: str = ""
    organic_results: list[Hit] = []
    next: str | None = Field(None, validation_alias=AliasPath("serpapi_pagination", "next"))


async def result_page(client: HttpClient, query: str, page: int) -> ResultPage:
    if (key := client.settings.serpapi_key) is None:
        raise ServiceError("is not set up; set LABELGAP_SERPAPI_KEY")
    plain = {"engine": "google", "hl": "en"}
    reply = await client.service("serpapi").get(
        f"{client.settings.serpapi_url.rstrip('/')}/search.json",
        params={"q": query, "start": page * 10, "api_key": key.get_secret_value(), **plain},
        check=_check,
    )
    found = reply.parse(_Results)
    # An empty search has an `error` too, so only the status tells the two apart.
    if found.status != "Success":
        raise ServiceError(f"could not search ({client.safe_to_show(found.error or 'no reason given')})")
    return ResultPage([hit.link for hit in found.organic_results], more=bool(found.next))


def _check(reply: Reply) -> None:
    if reply.status == 401:
        raise ServiceError("refused the key; check LABELGAP_SERPAPI_KEY")
    if reply.status == 429 and b"run out of searches" in reply.content:
        raise ServiceError("has no searches left this month (HTTP 429)")
