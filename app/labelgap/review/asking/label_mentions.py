"""Every place where a drug's labels name an effect as a reaction. A verdict quotes only one of them."""

import re
from collections.abc import Iterator

from labelgap.core.label import SectionKind, Status, Verdict
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.statements.named_as import NamedAs
from labelgap.labels.statements.sentences import LabelSentence
from labelgap.labels.verdict.judge import Judge
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.review.asking.answer import LabelMention, Place
from labelgap.review.asking.topic import Topic

_POSTMARKETING = re.compile(r"post[- ]?(?:market|approval|introduction)", re.IGNORECASE)
_TRIALS = re.compile(r"\b(?:trials?|clinical stud(?:y|ies)|pre-?market\w*)\b|%", re.IGNORECASE)
_PLACES = {
    SectionKind.BOXED_WARNING: Place.BOXED_WARNING,
    SectionKind.WARNINGS: Place.WARNINGS,
    SectionKind.DRUG_FACTS: Place.WARNINGS,
    SectionKind.ADVERSE_REACTIONS: Place.ADVERSE_REACTIONS,
}


def label_mentions(
    topic: Topic, verdict: Verdict, consulted: ConsultedLabels, judge: Judge, vocabulary: Vocabulary
) -> list[LabelMention]:
    """The best of each place, the weightiest place first. Other sections show only if no main one does."""
    if verdict.status not in (Status.LISTED, Status.RELATED):
        return []

    def preference(mention: LabelMention) -> tuple[bool, bool, bool, bool]:
        quote = mention.quote
        # A heading alone says less than the sentence under it.
        is_heading = quote.text in quote.section
        return mention.narrower, quote.incidence is None, quote != verdict.match, is_heading

    best: dict[Place, LabelMention] = {}
    for mention in sorted(_reactions(topic, consulted, judge, vocabulary), key=preference):
        best.setdefault(mention.place, mention)
    main = [best[place] for place in Place if place in best and place is not Place.ELSEWHERE]
    return main or list(best.values())


def _reactions(
    topic: Topic, consulted: ConsultedLabels, judge: Judge, vocabulary: Vocabulary
) -> Iterator[LabelMention]:
    counted = {effect.id: effect not in topic.effects for effect in topic.counted}
    for statements in map(judge.statements, consulted.all):
        for id_, occurrences in statements.occurrences.items():
            if (narrower := counted.get(vocabulary.base(vocabulary.effect(id_)).id)) is None:
                continue
            for sentence, span in occurrences:
                if (said := statements.at(sentence, span)).named_as is NamedAs.REACTION:
                    yield LabelMention(
                        place=_place(sentence), words=said.words, narrower=narrower, quote=said.quote
                    )


def _place(sentence: LabelSentence) -> Place:
    place = _PLACES.get(sentence.section, Place.ELSEWHERE)
    # Older labels have no heading for these reports, and say so in the sentence.
    says_so = _POSTMARKETING.search(sentence.text) and not _TRIALS.search(sentence.text)
    is_later = says_so or _POSTMARKETING.search(sentence.section_title)
    return Place.POSTMARKETING if is_later and place is Place.ADVERSE_REACTIONS else place
