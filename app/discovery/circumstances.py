"""Complaints that are no side effect: lack of effect, a switch to a generic, misuse, pregnancy."""

from collections import defaultdict
from collections.abc import Iterable

from app.core.mention import Effect, Mention, Role
from app.discovery.item import Claim, Item
from app.discovery.tally import CIRCUMSTANCES
from app.reading.phrases import Tokens
from app.reading.vocabulary import Vocabulary


def circumstances(items: Iterable[Item], drug: str, vocabulary: Vocabulary) -> dict[Effect, list[Claim]]:
    """Found by their wordings alone, since the reader marks only effects."""
    found: dict[Effect, list[Claim]] = defaultdict(list)
    for item in items:
        if item.annotated.subject != drug:
            continue
        for phrase in vocabulary.matcher.find(Tokens.of(item.annotated.text.text)):
            if phrase.value.system == CIRCUMSTANCES:
                effect = vocabulary.effect(phrase.value.id)
                mention = Mention(
                    phrase.start, phrase.end, Role.ADVERSE, drug, item.annotated.reading.reporter
                )
                found[effect].append(Claim(item, mention, effect))
    return found
