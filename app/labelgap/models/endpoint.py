"""The OpenAI-compatible endpoint that the settings name as second reader, and whether it may serve."""

import datetime
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from pydantic import BaseModel, Field, computed_field

from labelgap.core.digest import digest
from labelgap.core.errors import BadInput
from labelgap.core.hosts import is_loopback
from labelgap.core.settings import Settings
from labelgap.models.versions import FOLDER, ModelKind, ScoreComparison, read_record
from labelgap.reading.second import prompt

TRIAL_FILES = f"{FOLDER}/endpoint-*.json"


class EndpointTrial(BaseModel):
    """How an endpoint did on the shipped gate set."""

    model: str
    created: datetime.datetime
    score: ScoreComparison = Field(description="`serving` is the shipped second reader's.")
    dropped: int = Field(
        description="Answers that were missing or did not quote the text. They count as wrong."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.score.passed


@dataclass(frozen=True, slots=True)
class Endpoint:
    # It may hold a password, so never show it.
    url: SplitResult = field(repr=False)
    model: str

    @property
    def version(self) -> str:
        """What runs and cached answers record. The shipped network still checks the names."""
        return f"{self.model} {digest(self._digest, ModelKind.SECOND_READER.shipped_version())}"

    @property
    def is_local(self) -> bool:
        return is_loopback(self.url.hostname or "")

    def trial_file(self, home: Path) -> Path:
        return home / TRIAL_FILES.replace("*", self._digest)

    def obstacle(self, settings: Settings) -> str | None:
        """Why it may not serve, as a phrase to follow its name. None if it may."""
        if not (file := self.trial_file(settings.home)).exists():
            return "has not been tested yet"
        if not read_record(EndpointTrial, file).passed:
            return "did not pass its test"
        if settings.offline and not self.is_local:
            return "is not on this computer, and this is offline work"
        return None

    @property
    def _digest(self) -> str:
        return digest(self.url.netloc.rpartition("@")[2], self.url.path, self.model, prompt.VERSION)


def named_endpoint(settings: Settings) -> Endpoint | None:
    address, model = settings.second_reader_url, settings.second_reader_model
    if not (address or model):
        return None
    if not (address and model):
        raise BadInput("Set both LABELGAP_SECOND_READER_URL and LABELGAP_SECOND_READER_MODEL, or neither.")
    try:
        url = urlsplit(address.strip())
    except ValueError:
        url = urlsplit("")
    if url.scheme not in ("http", "https") or not url.hostname:
        raise BadInput("LABELGAP_SECOND_READER_URL must be an address such as http://127.0.0.1:11434/v1.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return Endpoint(url._replace(path=f"{path}/chat/completions"), model)
