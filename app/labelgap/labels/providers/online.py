"""Fetch a drug's current labels. To add a service, write a `LabelProvider` and give it a row below."""

from collections.abc import Callable

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.label import Label
from labelgap.drugs.catalog import Catalog
from labelgap.labels.providers.dailymed import DailyMed
from labelgap.labels.providers.openfda import OpenFda
from labelgap.labels.providers.protocol import LabelProvider
from labelgap.sources.net.http import HttpClient

# Asked in this order, until one has a label.
PROVIDERS: dict[str, Callable[[HttpClient, Catalog], LabelProvider]] = {
    "openFDA": OpenFda,
    "DailyMed": DailyMed,
}


async def fetch_labels(network: HttpClient, drug: Drug, catalog: Catalog) -> tuple[str, list[Label]]:
    """The first service that has labels, and those. Raises ServiceError if none has any and one failed."""
    network.require_online()
    outcomes, any_failed = [], False
    for name, provider in PROVIDERS.items():
        try:
            if labels := await provider(network, catalog).labels(drug):
                return name.lower(), labels
            outcomes.append(f"{name} has no label for {drug.key}")
        except ServiceError as error:
            outcomes.append(f"{name} {error}")
            any_failed = True
    if any_failed:
        raise ServiceError(", and ".join(outcomes) + ".")
    return "", []
