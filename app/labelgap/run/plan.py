"""Turn a request into a plan: resolve the drug's name, check the options and choose the sources."""

from dataclasses import dataclass

from labelgap.core.digest import digest
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput
from labelgap.core.settings import Settings
from labelgap.drugs.forms import known_routes, normal_route
from labelgap.findings.request import RunRequest
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from labelgap.sources.search.table import SOURCES, URL, available_sources
from labelgap.store.documents import IMPORTED


@dataclass(frozen=True)
class Plan:
    request: RunRequest
    drug: Drug
    resources: Resources
    # The online sources to ask.
    searched: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        """The same for requests that may share a run."""
        return digest(self.drug.key, self.request.model_dump(), self.searched)

    def reads(self, origin: str) -> bool:
        """Whether the run reads the stored documents that came from this source."""
        return not self.request.sources or origin in self.request.sources


def plan_run(workspace: Workspace, request: RunRequest) -> Plan:
    resources = workspace.resources()
    drug = resources.catalog.resolve(request.drug)
    offline = request.offline or workspace.settings.offline
    if offline and request.urls:
        raise BadInput("Pages cannot be fetched offline. Save them and use `labelgap import documents`.")
    sources = _sources(request.sources, offline, workspace.settings)
    settled = {
        "drug": drug.name,
        "offline": offline,
        "sources": sources,
        "route": _route(request.route) if request.route else None,
    }
    online = () if offline else available_sources(workspace.settings)
    searched = tuple(source for source in online if not sources or source in sources)
    return Plan(request.model_copy(update=settled), drug, resources.for_run(offline=offline), searched)


def _sources(asked: tuple[str, ...], offline: bool, settings: Settings) -> tuple[str, ...]:
    """Empty when none is left out, so that ticking every source is the same as naming none."""
    known = (IMPORTED, *SOURCES, URL)
    usable = known if offline else (IMPORTED, *available_sources(settings))
    names = {name.strip().lower() for name in asked}
    for name in sorted(names - {*usable, URL}):
        if name in SOURCES:
            raise BadInput(f"{name} is not set up. Set LABELGAP_{SOURCES[name].setting.upper()}.")
        raise BadInput(f"There is no source called {name!r}. Choose from {', '.join(known)}.")
    return () if names.issuperset(usable) else tuple(name for name in known if name in names)


def _route(asked: str) -> str:
    route = normal_route(asked)
    if route is None:
        raise BadInput(
            f"There is no route called {asked!r}. Choose from {', '.join(sorted(known_routes()))}."
        )
    return route
