"""Fetch a drug's current labels. To add a service, write a `LabelProvider` and give it a row below."""

from collections.abc import Callable
from typing import NamedTuple

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.label import Label
from labelgap.drugs.catalog import Catalog
from labelgap.labels.providers.dailymed import DailyMed
from labelgap.labels.providers.openfda import OpenFda
from labelgap.labels.providers.protocol import LabelProvider, PartlyFetched
from labelgap.sources.net.http import HttpClient

# Asked in this order, until one has a label.
PROVIDERS: dict[str, Callable[[HttpClient, Catalog], LabelProvider]] = {
    "openFDA": OpenFda,
    "DailyMed": DailyMed,
}


class Fetched(NamedTuple):
    service: str
    labels: list[Label]
    # A sentence, if the service failed before it had sent them all.
    failure: str | None = None


async def fetch_labels(network: HttpClient, drug: Drug, catalog: Catalog) -> Fetched:
    """The labels of the first service that has some. Raises ServiceError if none has any and one failed."""
    network.require_online()
    outcomes, any_failed = [], False
    for name, provider in PROVIDERS.items():
        try:
            if labels := await provider(network, catalog).labels(drug):
                return Fetched(name.lower(), labels)
            outcomes.append(f"{name} has no label for {drug.key}")
        except PartlyFetched as error:
            return Fetched(name.lower(), error.labels, f"{name} {error}.")
        except ServiceError as error:
            outcomes.append(f"{name} {error}")
            any_failed = True
    if any_failed:
        raise ServiceError(", and ".join(outcomes) + ".")
    return Fetched("", [])
