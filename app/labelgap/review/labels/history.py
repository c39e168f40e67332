"""A label's published versions, and the one in which it first listed an effect."""

import asyncio
import datetime
from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import BaseModel, Field

from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Quote, Status, Verdict
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.providers.dailymed_history import DailyMedHistory
from labelgap.review.labels.listing import LabelInfo, list_labels, stored_label
from labelgap.review.labels.reading import checked_term
from labelgap.run.workers.executors import run_to_end
from labelgap.run.workspace import Workspace
from labelgap.sources.net.http import HttpClient
from labelgap.store.labels import StoredLabel

Result = TypeVar("Result")
# So many versions that cannot be had mean that DailyMed is failing.
_MOST_MISSING = 10


class LabelVersion(BaseModel):
    version: int
    date: datetime.date = Field(description="When DailyMed published it.")
    id: int | None = Field(description="Its id, if it is stored.")
    status: Status | None = Field(default=None, description="Its verdict on the effect. Null if not read.")

    @property
    def name(self) -> str:
        return f"version {self.version} ({self.date.day} {self.date:%B %Y})"


class LabelHistory(BaseModel):
    label: LabelInfo
    versions: list[LabelVersion] = Field(description="Oldest first.")
    effect: str | None = None
    answer: str | None = Field(default=None, description="When the effect was added, in a sentence.")
    first_listed: LabelVersion | None = Field(
        default=None, description="Null if the newest lacks the effect."
    )
    last_without: LabelVersion | None = Field(default=None, description="Null if the oldest has it too.")
    label_match: Quote | None = Field(default=None, description="From `first_listed`.")
    notes: list[str] = []


def traced_label(workspace: Workspace, asked: int | str) -> StoredLabel:
    """The label with this id or, for a drug, its first that DailyMed can know. They are fetched if due."""
    if str(asked).isdecimal():
        return stored_label(workspace, asked)
    drug = workspace.resources().catalog.resolve(str(asked))
    if not any(label.set_id for label in list_labels(workspace, str(asked))):
        _online(workspace, lambda network: workspace.labels().refresh(network, drug), failure="")
    known = (label.id for label in list_labels(workspace, str(asked)) if label.set_id)
    return stored_label(workspace, next(known, None) or asked)


def label_history(workspace: Workspace, item: StoredLabel, effect: str | None = None) -> LabelHistory:
    """Lists the versions. With an `effect`, it also fetches and stores those that tell when it was added."""

    async def trace(network: HttpClient) -> LabelHistory:
        versions = await _Versions.of(workspace, network, item)
        if effect and effect.strip():
            await _date_effect(versions, checked_term(effect.strip()))
        return versions.history

    return _online(workspace, trace)


def fetch_version(workspace: Workspace, item: StoredLabel, version: int) -> StoredLabel:
    """Another version of a stored label, which is fetched and stored unless it already is."""

    async def fetch(network: HttpClient) -> StoredLabel:
        versions = await _Versions.of(workspace, network, item)
        wanted = next((each for each in versions.history.versions if each.version == version), None)
        if wanted is None:
            raise BadInput(f"DailyMed lists no version {version} of this label.")
        if found := await versions.stored(wanted):
            return found
        raise ServiceError(f"lists version {version}, but sent no readable copy of it")

    return _online(workspace, fetch)


class _Versions:
    """One label's versions. Each is fetched when it is first needed, and then stays in the store."""

    def __init__(self, workspace: Workspace, service: DailyMedHistory, history: LabelHistory) -> None:
        self.workspace, self.history, self._service = workspace, history, service

    @classmethod
    async def of(cls, workspace: Workspace, network: HttpClient, item: StoredLabel) -> "_Versions":
        if not (set_id := item.label.set_id):
            raise BadInput("This label's file has no DailyMed set id, so its other versions cannot be found.")
        service = DailyMedHistory(network, workspace.resources().catalog, set_id)
        if not (published := await service.versions()):
            raise BadInput("DailyMed has no history of this label. It may have been withdrawn.")
        own = (
            label for label in list_labels(workspace, item.drug) if label.set_id == set_id and not label.cut
        )
        ids = {label.version: label.id for label in own}
        versions = [LabelVersion(**dict(each), id=ids.get(str(each.version))) for each in published]
        return cls(workspace, service, LabelHistory(label=LabelInfo.of(item), versions=versions))

    async def stored(self, version: LabelVersion) -> StoredLabel | None:
        repository = self.workspace.labels()
        if version.id is None and (label := await self._service.label(version.version)):
            version.id = await asyncio.to_thread(repository.add_version, self.history.label.drug, label)
        return repository.get(version.id) if version.id else None


async def _date_effect(versions: _Versions, effect: str) -> None:
    """Fills in the history's answer. Halving the list reads about eight of a hundred versions."""
    history, verdicts = versions.history, dict[int, Verdict]()
    history.effect, left, missing = effect, list(history.versions), []
    while candidate := _next_to_read(left):
        if item := await versions.stored(candidate):
            verdicts[candidate.version] = await asyncio.to_thread(_verdict, versions.workspace, item, effect)
            candidate.status = verdicts[candidate.version].status
            continue
        left.remove(candidate)
        missing.append(candidate.version)
        if not left or len(missing) == _MOST_MISSING:
            raise ServiceError("lists the label's versions, but sent no readable copy of them")
    newest = left[-1]
    if newest.status is not Status.LISTED:
        reason = verdicts[newest.version].reason
        history.answer = f"The newest that was read, {newest.name}, does not list “{effect}”. {reason}"
    else:
        history.last_without, history.first_listed = _boundary(left)
        history.label_match = verdicts[history.first_listed.version].match
        history.answer = _when(effect, history.last_without, history.first_listed, missing)
        history.notes.append(
            "This is the history of one maker's label. A generic's or a repackager's follows the brand's, "
            "often by months. Not every version was read, so an earlier spell on the label may be missed."
        )
    if missing:
        history.notes.append(f"DailyMed did not send version {', '.join(map(str, sorted(missing)))}.")


def _next_to_read(versions: list[LabelVersion]) -> LabelVersion | None:
    """The newest, then the oldest, then the middle of those between one without the effect and one with."""
    if versions[-1].status is not Status.LISTED:
        return None if versions[-1].status else versions[-1]
    if versions[0].status is None:
        return versions[0]
    without, listed = _boundary(versions)
    between = versions[versions.index(without) + 1 : versions.index(listed)] if without else []
    return between[len(between) // 2] if between else None


def _boundary(versions: list[LabelVersion]) -> tuple[LabelVersion | None, LabelVersion]:
    """Of the versions that were read: the last without the effect, if any, and the one after it."""
    read = [version for version in versions if version.status]
    at = max((at for at, version in enumerate(read) if version.status is not Status.LISTED), default=-1)
    return read[at] if at >= 0 else None, read[at + 1]


def _when(effect: str, without: LabelVersion | None, listed: LabelVersion, missing: list[int]) -> str:
    if without is None:
        return f"“{effect}” was already listed in {listed.name}, the oldest that DailyMed sent."
    if any(without.version < version < listed.version for version in missing):
        return f"“{effect}” was added after {without.name}, and by {listed.name}."
    return f"“{effect}” was added in {listed.name}. The one before, {without.name}, does not list it."


def _verdict(workspace: Workspace, item: StoredLabel, effect: str) -> Verdict:
    [answer] = workspace.resources().judge(workspace.store).check(ConsultedLabels.of([item.label]), [effect])
    if not answer.readable:
        raise BadInput(f"{effect[:80]!r} is not an effect in English, so no version can be said to lack it.")
    return answer.verdict


def _online(
    workspace: Workspace, work: Callable[[HttpClient], Awaitable[Result]], failure: str = "DailyMed {}."
) -> Result:
    if workspace.settings.offline:
        raise BadInput("A label's history comes from DailyMed, and labelgap is set to work offline.")

    async def run() -> Result:
        async with HttpClient(workspace.settings) as network:
            return await work(network)

    try:
        return run_to_end(run())
    except ServiceError as error:
        raise ServiceError(failure.format(error) or str(error)) from error
