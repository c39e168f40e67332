"""The Brave Search API."""

from pydantic import AliasPath, BaseModel, Field

from labelgap.core.errors import ServiceError
from labelgap.sources.net.http import HttpClient
from labelgap.sources.net.replies import Reply
from labelgap.sources.search.web import Hit, ResultPage

# The free plan allows one call a second.
INTERVAL = 1.0
_MOST_PAGES = 10


class _Results(BaseModel):
    query: dict[str, object]
    hits: list[Hit] = Field([], validation_alias=AliasPath("web", "results"))


async def result_page(client: HttpClient, query: str, page: int) -> ResultPage:
    if (key := client.settings.brave_key) is None:
        raise ServiceError("is not set up; set LABELGAP_BRAVE_KEY")
    plain = {"result_filter": "web", "spellcheck": "false", "text_decorations": "false"}
    reply = await client.service("brave", INTERVAL).get(
        f"{client.settings.brave_url.rstrip('/')}/web/search",
        params={"q": query, "count": 20, "offset": page, "search_lang": "en", **plain},
        headers={"X-Subscription-Token": key.get_secret_value(), "Accept": "application/json"},
        check=_check,
    )
    found = reply.parse(_Results)
    more = bool(found.query.get("more_results_available")) and page + 1 < _MOST_PAGES
    return ResultPage([hit.url for hit in found.hits], more)


def _check(reply: Reply) -> None:
    if reply.status >= 400 and b"SUBSCRIPTION_TOKEN_INVALID" in reply.content:
        raise ServiceError("refused the key; check LABELGAP_BRAVE_KEY")
    # The calls left this second, then this month. Only the first is worth waiting for.
    left = reply.headers.get("x-ratelimit-remaining", "").split(",")
    if reply.status == 429 and len(left) > 1 and left[0].strip() != "0" and left[-1].strip() == "0":
        raise ServiceError("has no searches left this month (HTTP 429)")
