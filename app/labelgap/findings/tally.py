"""Sort every mention into the reports on an effect, or set it aside with a reason."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from labelgap.core.document import Kind, Reporter
from labelgap.core.mention import Answer, Effect, Mention, Role
from labelgap.core.paper import StudyType
from labelgap.findings.claims import Claim, RunDocument
from labelgap.findings.copies import phrases_around
from labelgap.reading.annotated import Annotated, wording
from labelgap.reading.effects.encoder import Vectors
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.store.backgrounds import DrugCounts, EffectCounts

CIRCUMSTANCES = "circumstances"


class Reason(StrEnum):
    """Why mentions are kept out of the ranking."""

    INDICATION = "indication"
    NEGATED = "negated"
    HYPOTHETICAL = "hypothetical"
    UNRELATED = "unrelated"
    ANIMAL = "animal study"
    COMPARATOR = "no more than the comparator"
    WANTED = "wanted effect"
    PASSED_ON = "passed on"
    NOT_AN_EFFECT = "not an effect"
    OTHER_DRUG = "other drug"
    OTHER_REPORTER = "other reporter"
    REJECTED = "rejected document"
    LABEL_COPY = "copied from the label"
    VAGUE = "too general"
    BELOW_FLOOR = "below the floor"
    ILLNESS = "worsening of the illness"


# The second reader's answers that say more than a mention's role does.
_BY_ANSWER: dict[Answer | None, Reason] = {
    Answer.ANIMAL: Reason.ANIMAL,
    Answer.COMPARATOR: Reason.COMPARATOR,
    Answer.WANTED: Reason.WANTED,
    Answer.PASSED_ON: Reason.PASSED_ON,
    Answer.NOT_AN_EFFECT: Reason.NOT_AN_EFFECT,
}


@dataclass(frozen=True, slots=True)
class IndependentReport:
    """One independent report: its claims, and how many other documents only repeat it."""

    claims: list[Claim]
    copies: int


@dataclass(frozen=True, slots=True)
class Tally:
    """Each effect's independent reports, and the claims that were not counted, by reason."""

    reports: dict[Effect, list[IndependentReport]]
    aside: dict[tuple[Effect, Reason], list[Claim]]
    # How many independent documents name each effect as what the drug was taken for.
    treated: dict[Effect, int]
    # How many name it as an illness, a wanted effect or the effect of something else.
    otherwise: dict[Effect, int]

    def counts(self) -> DrugCounts:
        """Copies can be of several kinds. A group of them counts as the kind of its first report."""
        kinds: dict[int, Kind] = {}
        effects: dict[Kind, Counter[str]] = defaultdict(Counter)
        for effect, reports in self.reports.items():
            for doc in (report.claims[0].doc for report in reports):
                effects[kinds.setdefault(doc.group, doc.document.kind)][effect.id] += 1
        return {kind: EffectCounts(n, dict(effects[kind])) for kind, n in Counter(kinds.values()).items()}


def tally(
    docs: Sequence[RunDocument],
    drug: str,
    vocabulary: Vocabulary,
    normaliser: Normaliser,
    vectors: Callable[[list[str]], Vectors],
    label_phrases: Collection[str],
    reporters: Collection[Reporter] = (),
) -> Tally:
    """Count the independent reports of each effect. `docs` come oldest first, so an original beats its copy.

    `vectors` encodes wordings, so that like ones which no dictionary knows can be grouped. A web page that
    has one of the `label_phrases` around an effect is only repeating the label.
    """
    named = [effect for doc in docs for _, effect in doc.annotated.effects()]
    vague = set(filter(normaliser.is_vague, set(named)))
    aliases = normaliser.group([effect for effect in named if not (effect.known or effect in vague)], vectors)
    blamed: dict[Effect, list[Claim]] = defaultdict(list)
    aside: dict[tuple[Effect, Reason], list[Claim]] = defaultdict(list)
    for claim in _claims(docs, aliases, normaliser):
        effect = vocabulary.base(claim.effect)
        if reason := _reason(claim, drug, vague, label_phrases):
            aside[effect, reason].append(claim)
        elif reporters and claim.reporter not in reporters:
            aside[effect, Reason.OTHER_REPORTER].append(claim)
        else:
            blamed[effect].append(claim)
    reports = {effect: _reviews_as_copies(_independent(claims)) for effect, claims in blamed.items()}
    return Tally(reports, dict(aside), _treated(docs, aside, drug, vocabulary), _otherwise(aside))


def _claims(
    docs: Iterable[RunDocument], aliases: Mapping[Effect, Effect], normaliser: Normaliser
) -> Iterator[Claim]:
    """A claim is doubtful in unknown everyday words, as the encoder's guess, or if only passed on."""

    @cache
    def is_shaky(words: str, effect: Effect) -> bool:
        return normaliser.is_everyday(effect) or normaliser.is_guessed(words, effect)

    for doc in docs:
        for mention, named in doc.annotated.effects():
            if named.system != CIRCUMSTANCES:
                effect, words = aliases.get(named, named), wording(doc.annotated.text, mention)
                passed_on = mention.reporter is Reporter.HEARSAY and doc.reporter is not Reporter.HEARSAY
                doubtful = mention.role is Role.ADVERSE and (passed_on or is_shaky(words, effect))
                yield Claim(doc, mention, effect, doubtful)


def why_not_counted(
    annotated: Annotated, mention: Mention, effect: Effect, drug: str, *, relevant: bool, vague: bool
) -> Reason | None:
    """None if the mention is a report of this effect on the drug. `relevant` is said of its document."""
    if mention.answer in _BY_ANSWER:
        return _BY_ANSWER[mention.answer]
    if mention.role is not Role.ADVERSE:
        return Reason(mention.role.value)
    if annotated.drug_of(mention) != drug:
        return Reason.OTHER_DRUG
    if not relevant:
        return Reason.REJECTED
    if annotated.text.drug == drug and effect in annotated.treated() and not effect.serious:
        return Reason.ILLNESS
    return Reason.VAGUE if vague else None


def _reason(
    claim: Claim, drug: str, vague: Collection[Effect], label_phrases: Collection[str]
) -> Reason | None:
    doc, effect = claim.doc, claim.effect
    facts = {"relevant": doc.judgement.relevant, "vague": effect in vague}
    reason = why_not_counted(doc.annotated, claim.mention, effect, drug, **facts)
    if reason in (None, Reason.REJECTED) and doc.document.paper and doc.document.paper.animals_only:
        return Reason.ANIMAL
    if reason:
        return reason
    copied = doc.document.kind is Kind.PAGE and any(phrase in label_phrases for phrase in _phrases(claim))
    return Reason.LABEL_COPY if copied else None


def _independent(claims: Sequence[Claim]) -> list[IndependentReport]:
    """A claim whose words were met in an earlier report joins that report, as a copy."""
    first_said: dict[str, int] = {}
    own: dict[int, list[Claim]] = defaultdict(list)
    repeated: dict[str, int] = {}
    for claim in claims:
        group, phrases = claim.doc.group, _phrases(claim)
        origin = min((first_said[phrase] for phrase in phrases if phrase in first_said), default=group)
        first_said.update(dict.fromkeys(phrases - first_said.keys(), origin))
        repeated.setdefault(claim.doc.document.key, origin)
        if origin == group:
            own[group].append(claim)
            repeated[claim.doc.document.key] = group
    documents: dict[int, int] = defaultdict(int)
    for origin in repeated.values():
        documents[origin] += 1
    return [IndependentReport(said, documents[group] - 1) for group, said in own.items()]


def _reviews_as_copies(reports: list[IndependentReport]) -> list[IndependentReport]:
    """A review article only repeats others' cases. It joins the oldest study, or else the oldest review."""
    papers = [report for report in reports if report.claims[0].doc.document.kind is Kind.PAPER]
    reviews = [report for report in papers if report.claims[0].doc.document.study_type == StudyType.REVIEW]
    if not reviews:
        return reports
    repeats = set(map(id, reviews))
    original = next((report for report in papers if id(report) not in repeats), reviews[0])
    joined = replace(
        original, copies=original.copies + sum(1 + r.copies for r in reviews if r is not original)
    )
    return [joined if r is original else r for r in reports if r is original or id(r) not in repeats]


def _phrases(claim: Claim) -> set[str]:
    return phrases_around(claim.doc.document, claim.mention.start, claim.mention.end)


def _treated(
    docs: Iterable[RunDocument],
    aside: Mapping[tuple[Effect, Reason], list[Claim]],
    drug: str,
    vocabulary: Vocabulary,
) -> dict[Effect, int]:
    groups: dict[Effect, set[int]] = defaultdict(set)
    for doc in docs:
        for effect in doc.annotated.treated() if doc.annotated.text.drug == drug else ():
            groups[vocabulary.base(effect)].add(doc.group)
    for (effect, reason), claims in aside.items():
        if reason in (Reason.INDICATION, Reason.WANTED):
            groups[effect].update(c.doc.group for c in claims if c.doc.annotated.drug_of(c.mention) == drug)
    return {effect: len(members) for effect, members in groups.items()}


def _otherwise(aside: Mapping[tuple[Effect, Reason], list[Claim]]) -> dict[Effect, int]:
    groups: dict[Effect, set[int]] = defaultdict(set)
    for (effect, reason), claims in aside.items():
        if reason in (Reason.INDICATION, Reason.WANTED, Reason.UNRELATED, Reason.OTHER_DRUG):
            groups[effect].update(claim.doc.group for claim in claims)
    return {effect: len(members) for effect, members in groups.items()}
