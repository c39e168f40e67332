"""A request checked against the tables and settings, and pinned to one toolkit."""

from dataclasses import dataclass

from app.core.digest import digest
from app.core.drug import Drug
from app.core.errors import BadInput
from app.core.settings import Settings
from app.discovery.request import RunRequest
from app.discovery.toolkit import Toolkit
from app.discovery.workspace import Workspace
from app.drugs.catalog import known_routes, normal_route
from app.sources.names import ENGINE_SETTINGS, LITERATURE, URL, available_sources
from app.store.documents import IMPORTED


@dataclass(frozen=True)
class Plan:
    request: RunRequest
    drug: Drug
    toolkit: Toolkit

    @property
    def digest(self) -> str:
        """The same for requests that may share a run."""
        return digest(self.drug.key, self.request.model_dump())

    @property
    def searched(self) -> list[str]:
        return [] if self.request.offline else [s for s in self.request.sources if s not in (IMPORTED, URL)]

    @property
    def stored(self) -> list[str]:
        """The origins whose stored documents the run reads."""
        return [source for source in self.request.sources if source not in self.searched]


def plan_run(workspace: Workspace, request: RunRequest) -> Plan:
    toolkit = workspace.toolkit()
    drug = toolkit.catalog.resolve(request.drug)
    offline = request.offline or workspace.settings.offline
    if offline and request.urls:
        raise BadInput("Pages cannot be fetched offline. Save them and use `labelgap import documents`.")
    settled = {
        "drug": drug.name,
        "offline": offline,
        "sources": _sources(request.sources, offline, workspace.settings),
        "route": _route(request.route) if request.route else None,
    }
    return Plan(request.model_copy(update=settled), drug, toolkit)


def _sources(asked: tuple[str, ...], offline: bool, settings: Settings) -> tuple[str, ...]:
    known = (IMPORTED, *LITERATURE, *ENGINE_SETTINGS, URL)
    usable = known if offline else (IMPORTED, *available_sources(settings))
    names = {name.strip().lower() for name in asked}
    for name in sorted(names - {*usable, URL}):
        if name in ENGINE_SETTINGS:
            raise BadInput(f"{name} is not set up. Set LABELGAP_{ENGINE_SETTINGS[name].upper()}.")
        raise BadInput(f"There is no source called {name!r}. Choose from {', '.join(known)}.")
    return tuple(name for name in known if name in (names or usable))


def _route(asked: str) -> str:
    route = normal_route(asked)
    if route is None:
        raise BadInput(
            f"There is no route called {asked!r}. Choose from {', '.join(sorted(known_routes()))}."
        )
    return route
