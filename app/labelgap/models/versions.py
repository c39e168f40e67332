"""The retrained models in a home. Each has a folder with a card, and `serving.json` says which are in use."""

import datetime
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from labelgap.core.errors import BadInput, ModelError
from labelgap.models.files import read
from labelgap.models.network import network_version
from labelgap.models.second_reader import second_reader_version
from labelgap.models.tagger import reader_version

SHIPPED = "shipped"
FOLDER, SERVING, CARD, NETWORK = "models", "serving.json", "card.json", "network.npz"

VersionState = Literal["serving", "replaced", "rolled back", "refused", "outdated", "never switched to"]
Record = TypeVar("Record", bound=BaseModel)


class ModelKind(StrEnum):
    NETWORK = "network"
    TAGGER = "tagger"
    SECOND_READER = "second_reader"

    @property
    def words(self) -> str:
        return self.replace("_", " ")

    @property
    def slug(self) -> str:
        """As commands and the names of versions spell it."""
        return self.replace("_", "-")

    def shipped_version(self) -> str:
        return self.version_in(None)

    def version_in(self, folder: Path | None) -> str:
        if self is ModelKind.NETWORK:
            return network_version(folder and folder / NETWORK)
        return reader_version(folder) if self is ModelKind.TAGGER else second_reader_version(folder)


class ScoreComparison(BaseModel):
    """The percentage scores of a new model and of the one then in use, on one fixed test set."""

    examples: int
    serving: float
    candidate: float
    least: float | None = Field(default=None, description="What the candidate needed, if not `serving`.")

    @property
    def passed(self) -> bool:
        return self.candidate >= (self.serving if self.least is None else self.least)


class ModelCard(BaseModel):
    name: str
    part: ModelKind
    created: datetime.datetime
    basis: str = Field(description="The version of the shipped model that it was trained from.")
    inputs: str = Field(description="A digest of all that it was trained on.")
    data: dict[str, int] = Field(description="How many examples of each sort it learnt from.")
    rival: str = Field(description="The model that it was compared with.")
    trials: dict[str, ScoreComparison] = Field(description="By frozen set.")

    @property
    def worse_on(self) -> list[str]:
        return [name for name, trial in self.trials.items() if not trial.passed]

    @property
    def current(self) -> bool:
        """False once an upgrade has changed the shipped model, or the features that it reads."""
        return self.basis == self.part.shipped_version()


class ModelVersion(ModelCard):
    state: VersionState


class ServingHistory(BaseModel):
    """The names of the models that have been in use, oldest first. The last of each kind is in use now."""

    served: dict[ModelKind, list[str]] = {}
    # Those that were rolled back.
    withdrawn: list[str] = []


@dataclass(frozen=True, slots=True)
class ServingModels:
    """The folder of each retrained model in use. None stands for the shipped one."""

    network: Path | None = None
    tagger: Path | None = None
    second_reader: Path | None = None

    def name(self, part: ModelKind) -> str:
        folder: Path | None = getattr(self, part)
        return folder.name if folder else SHIPPED

    def version(self, part: ModelKind) -> str:
        """The model's name and hash, which runs and cached readings record."""
        folder: Path | None = getattr(self, part)
        return f"{folder.name} {part.version_in(folder)}" if folder else part.shipped_version()

    @property
    def network_file(self) -> Path | None:
        return self.network / NETWORK if self.network else None


class ModelRepository:
    def __init__(self, home: Path) -> None:
        self.folder = home / FOLDER

    def cards(self) -> list[ModelCard]:
        """Every model's card, oldest first. A folder without one, left by a killed job, is skipped."""
        cards = (read_record(ModelCard, file) for file in self.folder.glob(f"[!.]*/{CARD}"))
        return sorted(cards, key=lambda card: (card.created, card.name))

    def card(self, name: str) -> ModelCard:
        for card in self.cards():
            if card.name == name:
                return card
        raise BadInput(f"There is no model called {name[:80]!r}. `labelgap-train models list` shows them.")

    def listed(self) -> list[ModelVersion]:
        history = self.history()
        return [ModelVersion(**dict(card), state=_state(card, history)) for card in self.cards()]

    def history(self) -> ServingHistory:
        file = self.folder / SERVING
        return read_record(ServingHistory, file) if file.exists() else ServingHistory()

    def served(self) -> ServingModels:
        history = self.history().served
        folders = {part.value: self.folder / names[-1] for part, names in history.items() if names}
        return ServingModels(
            **{part: f for part, f in folders.items() if read_record(ModelCard, f / CARD).current}
        )


def _state(card: ModelCard, history: ServingHistory) -> VersionState:
    served = history.served.get(card.part, [])
    if card.name in served[-1:]:
        return "serving" if card.current else "outdated"
    if card.name in served:
        return "replaced"
    if card.name in history.withdrawn:
        return "rolled back"
    return "refused" if card.worse_on else "never switched to"


def read_record(kind: type[Record], file: Path) -> Record:
    try:
        return kind.model_validate_json(read(file))
    except ValidationError as error:
        raise ModelError(f"{file} is damaged. Restore it from a backup, or delete it.") from error
