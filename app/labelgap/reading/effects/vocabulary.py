"""The effects dictionary, indexed by id and by wording. Reports and labels are both read with it."""

from collections.abc import Mapping

from labelgap.core.mention import Effect
from labelgap.reading.text.phrases import PhraseMatcher
from labelgap_dictionaries.concepts import Concept
from labelgap_dictionaries.feature_tables import Cues


class Vocabulary:
    def __init__(self, concepts: Mapping[str, Concept], cues: Cues = ()) -> None:
        """`cues` are another domain's words for cause, benefit and the like."""
        self.cues = cues
        self.concepts = concepts
        self.matcher = PhraseMatcher((wording, c) for c in concepts.values() for wording in c.wordings)

    def effect(self, concept_id: str) -> Effect:
        concept = self.concepts[concept_id]
        return Effect(concept.id, concept.name, concept.system, "serious" in concept.flags)

    def has_flag(self, effect_id: str, flag: str) -> bool:
        return effect_id in self.concepts and flag in self.concepts[effect_id].flags

    def base(self, effect: Effect) -> Effect:
        """Returns the effect without its body site, intensity or timing: muscle cramp for leg cramps."""
        seen = {effect.id}
        while self.has_flag(effect.id, "variant"):
            parent = next(iter(self.concepts[effect.id].parents), effect.id)
            if parent in seen or parent not in self.concepts or self.has_flag(parent, "vague"):
                break
            seen.add(parent)
            effect = self.effect(parent)
        return effect
