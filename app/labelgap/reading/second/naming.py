"""Let the second reader check the concept that the encoder chose for a wording, or choose one."""

from collections.abc import Callable, Sequence

from labelgap.reading.effects.vocabulary import Vocabulary

NAMES_OFFERED = 5
# The encoder's choice stands from the first chance up. Another needs the second, and a serious one the third.
STANDS, CHOSEN, CHOSEN_IF_SERIOUS = 0.1, 0.5, 0.8


class NameChecker:
    def __init__(self, vocabulary: Vocabulary, chances: Callable[[str, Sequence[str]], list[float]]) -> None:
        self._vocabulary, self._chances = vocabulary, chances

    def __call__(self, wording: str, chosen: str | None, nearest: Sequence[str]) -> str | None:
        """Takes and gives ids of concepts. None leaves the effect in the writer's words."""
        ids = list(dict.fromkeys([chosen, *nearest] if chosen else nearest))[:NAMES_OFFERED]
        if not ids:
            return None
        effects = list(map(self._vocabulary.effect, ids))
        each = self._chances(wording, [effect.name for effect in effects])
        # Leg cramps and muscle cramp count for one finding, so they are no rivals.
        bases = list(map(self._vocabulary.base, effects))
        shared = [sum(c for c, other in zip(each, bases, strict=True) if other == base) for base in bases]
        if chosen and shared[0] >= STANDS:
            return chosen
        chance, _, best = max(zip(shared, each, range(len(ids)), strict=True))
        return ids[best] if chance >= (CHOSEN_IF_SERIOUS if effects[best].serious else CHOSEN) else None
