"""Turn reviewers' merges and corrected effects into a file of the home's dictionary."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources.abc import Traversable

from labelgap.core.document import Document
from labelgap.core.files import write_whole
from labelgap.review.decisions import PassageChoice
from labelgap.run.workspace import Workspace
from labelgap.store.decisions import Decision, Subject
from labelgap_dictionaries.concepts import load_concepts, read_folder
from labelgap_dictionaries.folding import phrase_key
from labelgap_training.nightly.judgements import usable_lessons

SYSTEM = "reviewers"
HEADING = "# Written from reviewers' decisions by `labelgap-train nightly`, which replaces it. Do not edit.\n"
# What "cramps" means depends on the drug, so one correction must not change it for all.
DOCUMENTS_TO_OVERRULE = 3

# Nothing that the file's format gives a meaning, and no list: "nausea and fog" is not one effect's name.
_ONE_WORDING = re.compile(r"(?!.*\b(?:and|or)\b)[\w'’ -]{3,80}")


@dataclass(frozen=True, slots=True)
class Vote:
    """A reviewer holds that these words mean this effect."""

    wording: str
    effect_id: str
    changes: bool


class Known:
    """The dictionary without what earlier nights added to it."""

    def __init__(self, folders: Sequence[Traversable]) -> None:
        own = [concept for folder in folders for concept in read_folder(folder) if concept.system != SYSTEM]
        concepts = [*load_concepts().values(), *own]
        self.names = {concept.id: concept.name for concept in reversed(concepts)}
        self.meanings = {phrase_key(wording): c.id for c in concepts for wording in c.wordings}


def write_wordings(workspace: Workspace) -> int | None:
    """How many entries the file now has, or None if it needed no change."""
    file = workspace.settings.home / "effects" / f"{SYSTEM}.txt"
    decisions, known = usable_lessons(workspace.store), Known(workspace.resources().own_effects)
    documents = workspace.store.documents.get([d.document for d in decisions if d.document])
    lines = sorted({*_wordings(decisions, documents, known), *_links(decisions, known)})
    content = HEADING + "".join(lines)
    if content == (file.read_text(encoding="utf-8") if file.exists() else HEADING):
        return None
    write_whole(file, content)
    return len(lines)


def _wordings(
    decisions: Sequence[Decision], documents: Mapping[str, Document], known: Known
) -> Iterator[str]:
    """A wording is taken only if every reviewer who met it agrees. An unknown target becomes a concept."""
    names = {d.target_id: d.target for d in decisions if d.target and _ONE_WORDING.fullmatch(d.target)}
    votes: dict[str, list[Vote]] = defaultdict(list)
    for vote in _votes(decisions, documents, known):
        if _ONE_WORDING.fullmatch(vote.wording):
            votes[phrase_key(vote.wording)].append(vote)
    for key, cast in votes.items():
        effect_id, *others = {vote.effect_id for vote in cast}
        needed = DOCUMENTS_TO_OVERRULE if key in known.meanings else 1
        name = known.names.get(effect_id) or names.get(effect_id)
        if name and not others and sum(vote.changes for vote in cast) >= needed:
            yield f"{effect_id} | {name} | | | | | {cast[0].wording}\n"


def _votes(decisions: Sequence[Decision], documents: Mapping[str, Document], known: Known) -> Iterator[Vote]:
    merges = [d for d in decisions if d.subject is Subject.MERGE and d.effect_id not in known.names]
    joined = {merge.effect_id or "": merge.target_id or "" for merge in merges}
    for merge in merges:
        yield Vote(merge.effect or "", _final(merge.target_id or "", joined), changes=True)
    for d in decisions:
        if d.document and d.document in documents and (d.target_id or d.choice == PassageChoice.RIGHT):
            wording = documents[d.document].text[d.start : d.end].lower()
            yield Vote(wording, _final(d.target_id or d.effect_id or "", joined), changes=bool(d.target_id))


def _final(effect_id: str, joined: Mapping[str, str]) -> str:
    seen = set()
    while effect_id in joined and effect_id not in seen:
        seen.add(effect_id)
        effect_id = joined[effect_id]
    return effect_id


def _links(decisions: Sequence[Decision], known: Known) -> Iterator[str]:
    """Two known effects that were merged for one drug stay two for the others, but become close."""
    for d in decisions:
        if d.subject is Subject.MERGE and d.effect_id in known.names and d.target_id in known.names:
            yield f"{d.effect_id} | {known.names[d.effect_id]} | | | {d.target_id} | |\n"
