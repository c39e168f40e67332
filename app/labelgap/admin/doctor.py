"""The health checks of `labelgap doctor`. Each runs even if another has failed."""

import asyncio
import datetime
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import SecretStr

from labelgap.core.errors import LabelgapError
from labelgap.core.settings import Settings
from labelgap.labels.choice import ranked
from labelgap.models import normaliser, tagger
from labelgap.models.network import load_network, shipped_network
from labelgap.models.second_reader import HEAD, load_second_reader, shipped_second_reader
from labelgap.models.versions import ModelKind
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.review.wording import counted
from labelgap.run.resources import Resources
from labelgap.sources.search.table import web_engines
from labelgap.store.store import Store

DRUG_FILE_DAYS = 90
LABEL_YEARS = 5
WATCH_DAYS = 8
NAMES_SHOWN = 5
# A run works without these services, so their failure is only a warning.
_OPTIONAL_SERVICES = ("medlineplus", "drugsatfda", "ndc")


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    state: Health
    detail: str


def shown_settings(settings: Settings) -> dict[str, object]:
    """Each setting by its variable's name, with keys, passwords and URL queries hidden."""
    return {f"LABELGAP_{name.upper()}": _shown(name, value) for name, value in settings}


def check_everything(settings: Settings) -> list[Check]:
    resources = Resources(settings)
    parts: dict[str, Callable[[], Iterator[Check]]] = {
        "store": partial(_store, settings),
        "FDA files": partial(_drug_files, resources),
        "dictionary": partial(_dictionary, resources),
        "reader": partial(_reader, resources),
        "second reader": partial(_second_reader, resources),
        "encoder": _encoder,
        "network": partial(_network, resources),
        "web search": partial(_web_search, settings),
    }
    with ThreadPoolExecutor(1) as waiting:
        services = waiting.submit(_run_checks, "services", partial(_services, settings))
        local = [check for name, part in parts.items() for check in _run_checks(name, part)]
        return local + services.result()


def _shown(name: str, value: object) -> object:
    if isinstance(value, SecretStr):
        return "(set)"
    if not (name.endswith("_url") and isinstance(value, str)):
        return value
    try:
        url = urlsplit(value)
    except ValueError:
        return "(not an address)"
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}" if url.netloc else "(not an address)"


def _run_checks(name: str, part: Callable[[], Iterator[Check]]) -> list[Check]:
    checks = []
    try:
        for check in part():
            checks.append(check)
    except (LabelgapError, OSError) as error:
        checks.append(Check(name, Health.FAILED, str(error)))
    return checks


def _store(settings: Settings) -> Iterator[Check]:
    store = Store(settings)
    documents = store.documents.count()
    store.database.verify()
    detail = f"{store.database.backend.name}: sound and writable, with {counted(documents, 'document')}"
    yield Check("store", Health.OK, detail)
    yield _labels(store)
    yield _watchlist(store)
    users = store.accounts.users()
    if settings.allowed_hosts and not users:
        yield Check(
            "accounts", Health.WARNING, "LABELGAP_ALLOWED_HOSTS needs one. Run `labelgap user add NAME`."
        )
    else:
        yield Check("accounts", Health.OK, str(len(users) or "none, so the server is for this computer only"))


def _labels(store: Store) -> Check:
    leading = {drug: best[0] for drug in store.labels.drugs() if (best := ranked(store.labels.of(drug)))}
    if not leading:
        return Check("labels", Health.OK, "none stored yet; a run fetches the one it needs")
    dated = sorted((stored.label.date, drug) for drug, stored in leading.items() if stored.label.date)
    old = [drug for date, drug in dated if (datetime.date.today() - date).days > LABEL_YEARS * 365]
    checked = datetime.date.fromtimestamp(min(stored.checked for stored in leading.values()))
    detail = f"for {counted(len(leading), 'drug')}, each stored or checked since {_with_age(checked)}"
    detail += f"; the oldest is dated {_with_age(dated[0][0])}" if dated else ""
    detail += f"; over {LABEL_YEARS} years old: {_few_of(old)}" if old else ""
    return Check("labels", Health.WARNING if old else Health.OK, detail)


def _watchlist(store: Store) -> Check:
    watches, since = store.watches.all(), time.time() - WATCH_DAYS * 86_400
    if behind := [watch.name for watch in watches if watch.problem or (watch.checked or 0) < since]:
        detail = f"failed, or not checked in {WATCH_DAYS} days: {_few_of(behind)}. Run `labelgap watch run`."
        return Check("watchlist", Health.WARNING, detail)
    return Check("watchlist", Health.OK, counted(len(watches), "drug"))


def _drug_files(resources: Resources) -> Iterator[Check]:
    fix = "Run `labelgap update` or `labelgap import drugs`."
    if missing := resources.missing_drug_lists:
        lack = f"no {missing[0]}, so some" if resources.catalog.imported else "none, so all but the commonest"
        yield Check("FDA files", Health.WARNING, f"{lack} drugs are unknown. {fix}")
    for name, date in resources.catalog.imported.items():
        stale = (datetime.date.today() - date).days > DRUG_FILE_DAYS
        detail = f"loaded {_with_age(date)}" + f". {fix}" * stale
        yield Check(name, Health.WARNING if stale else Health.OK, detail)


def _dictionary(resources: Resources) -> Iterator[Check]:
    yield Check("dictionary", Health.OK, counted(len(resources.vocabulary.concepts), "effect"))


def _reader(resources: Resources) -> Iterator[Check]:
    folder = resources.models.tagger or tagger.shipped_tagger()
    tagger.load_reader(DrugFinder({}), folder)
    yield _model("reader", resources.models.version(ModelKind.TAGGER), folder / tagger.GRAPH)


def _second_reader(resources: Resources) -> Iterator[Check]:
    folder = resources.models.second_reader
    load_second_reader(folder)
    version = resources.models.version(ModelKind.SECOND_READER)
    yield _model("second reader", version, (folder or shipped_second_reader()) / HEAD)
    if resources.endpoint:
        yield Check(
            "endpoint", Health.OK, f"{resources.endpoint.model} passed its test, and is the second reader"
        )
    elif resources.endpoint_note:
        fix = "`labelgap-train models try-endpoint` tests it."
        yield Check("endpoint", Health.WARNING, f"{resources.endpoint_note} {fix}")


def _encoder() -> Iterator[Check]:
    folder = files("labelgap.models") / "encoder"
    normaliser.load_encoder(folder)
    yield _model("encoder", normaliser.encoder_version(), folder / normaliser.GRAPH)


def _network(resources: Resources) -> Iterator[Check]:
    file = resources.models.network_file
    load_network(file)
    yield _model("network", resources.models.version(ModelKind.NETWORK), file or shipped_network())


def _model(name: str, version: str, file: object) -> Check:
    installed = datetime.date.fromtimestamp(Path(str(file)).stat().st_mtime)
    return Check(name, Health.OK, f"the model opens; version {version}, installed {_with_age(installed)}")


def _web_search(settings: Settings) -> Iterator[Check]:
    if engines := web_engines(settings):
        yield Check("web search", Health.OK, ", ".join(engines))
    else:
        yield Check("web search", Health.SKIPPED, "none is set up. `labelgap web` chooses one.")


def _services(settings: Settings) -> Iterator[Check]:
    if settings.offline:
        yield Check("services", Health.SKIPPED, "not asked, because labelgap is set to work offline")
        return
    from labelgap.sources.reachability import check_services

    for each in asyncio.run(check_services(settings)):
        down = Health.WARNING if each.service in _OPTIONAL_SERVICES else Health.FAILED
        yield Check(each.service, Health.OK if each.reached else down, each.outcome)


def _with_age(date: datetime.date) -> str:
    days = (datetime.date.today() - date).days
    age = f"{days / 365.25:.1f} years ago" if days > 365 else f"{counted(days, 'day')} ago"
    return f"{date} ({age if days > 0 else 'today'})"


def _few_of(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
