"""Keep a trained model as a version, and change which one serves. Callers hold the lock."""

import shutil
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.files import write_whole
from labelgap.models.network import load_network
from labelgap.models.second_reader import load_head
from labelgap.models.tagger import load_reader
from labelgap.models.versions import (
    CARD,
    NETWORK,
    SERVING,
    SHIPPED,
    ModelCard,
    ModelKind,
    ModelRepository,
    ServingHistory,
)
from labelgap.reading.drugs.finder import DrugFinder


def new_folder(versions: ModelRepository, part: ModelKind) -> Path:
    """Where the next version's files go. It becomes a version when `keep` adds its card."""
    numbers = (int(card.name.rpartition("-")[2]) for card in versions.cards() if card.part is part)
    return versions.folder / f"{part.slug}-{max(numbers, default=0) + 1}"


def keep(versions: ModelRepository, card: ModelCard) -> None:
    write_whole(versions.folder / card.name / CARD, card.model_dump_json(indent=2))


def sweep(versions: ModelRepository) -> None:
    """Remove what a stopped job had half written."""
    for pattern in (".*/", *(f"{part.slug}-*/" for part in ModelKind)):
        for folder in versions.folder.glob(pattern):
            if not (folder / CARD).exists():
                shutil.rmtree(folder)


def promote(versions: ModelRepository, card: ModelCard, *, force: bool = False) -> None:
    if not card.current:
        raise BadInput(f"{card.name} was trained from an earlier labelgap's model, and can no longer serve.")
    if card.worse_on and not force:
        raise BadInput(f"{card.name} did worse on {' and '.join(card.worse_on)}. --force promotes it anyway.")
    history = versions.history()
    if history.served.get(card.part, [])[-1:] != [card.name]:
        _check_loads(card.part, versions.folder / card.name)
        history.served.setdefault(card.part, []).append(card.name)
        _switch(versions, history)


def roll_back(versions: ModelRepository, part: ModelKind, *, all_the_way: bool = False) -> str:
    """Go back to the model that served before, and give its name."""
    history = versions.history()
    names = history.served.get(part)
    if not names:
        raise BadInput(f"The {SHIPPED} {part.words} is serving, and none came before it.")
    kept = 0 if all_the_way else len(names) - 1
    history.served[part], history.withdrawn = names[:kept], history.withdrawn + names[kept:]
    _switch(versions, history)
    return versions.served().name(part)


def _check_loads(part: ModelKind, folder: Path) -> None:
    if part is ModelKind.NETWORK:
        load_network(folder / NETWORK)
    elif part is ModelKind.SECOND_READER:
        load_head(folder)
    else:
        load_reader(DrugFinder({}), folder)


def _switch(versions: ModelRepository, history: ServingHistory) -> None:
    """One rename, so every process sees the old record or the new one."""
    write_whole(versions.folder / SERVING, history.model_dump_json(indent=2))
