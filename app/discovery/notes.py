"""What a reader must know before trusting a result."""

from collections import Counter
from collections.abc import Iterator, Sequence

from app.core.document import Kind
from app.core.drug import Drug
from app.core.label import Label
from app.discovery.item import Item
from app.discovery.selection import routes_differ
from app.discovery.toolkit import Toolkit

FEW_DOCUMENTS = 20


def about_documents(drug: Drug, items: Sequence[Item]) -> Iterator[str]:
    independent = len({item.group for item in items})
    if not items:
        yield (
            f"Too little to tell: no document names {drug.name}. Search more sources, or load your own with "
            "`labelgap import documents`."
        )
    elif independent < FEW_DOCUMENTS:
        yield f"Too little to tell: only {independent} independent document(s) name {drug.name}."
    if items and all(item.document.kind is Kind.PAPER for item in items):
        yield "Literature only: no web page or patient's post was read. `labelgap web` sets up web search."


def about_labels(
    drug: Drug, labels: Sequence[Label], items: Sequence[Item], toolkit: Toolkit
) -> Iterator[str]:
    if not labels:
        yield (
            f"No label for {drug.name} could be had, so nothing is known to be unlisted. Save its page from "
            "DailyMed and pass it with --label."
        )
        return
    covered = {route for label in labels for route in label.routes}
    others: Counter[str] = Counter()
    for product, count in Counter(item.document.product for item in items if item.document.product).items():
        routes = toolkit.drug_cells.read(product).routes_of(drug.key)
        if routes_differ(routes, covered):
            others[" or ".join(routes)] += count
    for route, count in others.most_common():
        yield f"{count} document(s) are about the {route} form, and the label is not. See --route."
