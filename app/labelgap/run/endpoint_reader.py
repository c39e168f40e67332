"""A second reader that asks a language model behind an OpenAI-compatible endpoint."""

from pydantic import BaseModel, Field, ValidationError

from labelgap.core.errors import ServiceError
from labelgap.core.limits import MB
from labelgap.core.settings import Settings
from labelgap.models.endpoint import Endpoint
from labelgap.reading.second import Case, Opinion
from labelgap.reading.second.prompt import RULES, SCHEMA, Entries, Part, parts
from labelgap.run.workers.executors import run_to_end
from labelgap.sources.net.http import HttpClient
from labelgap.sources.net.replies import Reply

# Several times what the answers take, since some models think first.
MOST_TOKENS = 4_000

# The server's own words are not shown, since they can quote the key or the document.
_FIXES = {
    400: "it may lack that model, JSON schemas or room for the text",
    401: "check LABELGAP_SECOND_READER_KEY",
    403: "check LABELGAP_SECOND_READER_KEY",
    404: "check LABELGAP_SECOND_READER_MODEL, and that LABELGAP_SECOND_READER_URL ends as in /v1",
}


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class EndpointReader:
    """Raises ServiceError when the endpoint fails or answers nonsense."""

    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self._endpoint = endpoint
        # A model is silent until its whole answer is ready, and the client waits half its time in silence.
        patience = {"timeout_seconds": 2 * settings.second_reader_seconds}
        self._settings = settings.model_copy(
            update=patience | {"offline": settings.offline and not endpoint.is_local}
        )

    def opinions(self, case: Case) -> list[Opinion | None]:
        try:
            return run_to_end(self._ask(case))
        except ServiceError as error:
            raise ServiceError(f"The second reader, {self._endpoint.model}, {error}.") from None

    async def _ask(self, case: Case) -> list[Opinion | None]:
        key = self._settings.second_reader_key
        opinions: list[Opinion | None] = []
        async with HttpClient(self._settings) as client:
            for part in parts(case):
                reply = await client.service("second reader").post_json(
                    self._endpoint.url.geturl(),
                    self._request(part),
                    headers={"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else {},
                    max_bytes=MB,
                    check=_explain_refusal,
                    # A proxy would take the text off this machine.
                    direct=self._endpoint.is_local,
                )
                opinions += part.opinions(_entries(reply, part))
        return opinions

    def _request(self, part: Part) -> dict[str, object]:
        return {
            "model": self._endpoint.model,
            "messages": [{"role": "system", "content": RULES}, {"role": "user", "content": part.message()}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answers", "strict": True, "schema": SCHEMA},
            },
            "temperature": 0,
            "max_completion_tokens": MOST_TOKENS,
        }


def _explain_refusal(reply: Reply) -> None:
    if reply.status in _FIXES:
        raise ServiceError(f"answered HTTP {reply.status}: {_FIXES[reply.status]}")


def _entries(reply: Reply, part: Part) -> Entries:
    choice = reply.parse(_Completion).choices[0]
    if choice.finish_reason == "length":
        raise ServiceError("ran out of room before its answer was complete")
    try:
        entries = Entries.model_validate_json(choice.message.content or "")
    except ValidationError:
        raise ServiceError("did not answer in the form that was asked for") from None
    if not any(1 <= entry.number <= len(part.candidates) for entry in entries.answers):
        raise ServiceError("answered none of the questions about a text")
    return entries
