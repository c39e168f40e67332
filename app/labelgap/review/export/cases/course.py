"""Check and complete the dose, onset and dechallenge that the reader found near one mention.

The reader's values only weigh a report. In a line listing each is read as a fact about one patient, so it is
checked against the whole text and quoted with the words that make it clear.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from labelgap.core.document import Kind
from labelgap.findings.report import Evidence
from labelgap.reading.text.sentences import sentences
from labelgap.review.export.cases.patient import NUMBERS


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_AMOUNT = (
    r"(?:\d{1,6}(?:[.,/-]\d{1,4}){0,2}|\.\d{1,3})[ -]?"
    r"(?:mgs?|mcg|[µμu]g|g|(?:milli|micro)?grams?|ml|iu|units?)\b"
    r"(?: ?/ ?(?:kg|m2|day|d|week|hr?|min|24 ?h(?:ours)?)\b){0,2}(?! ?/)"
    r"(?:\.? ?(?:once |twice |(?:\d|two|three|four) times |\d ?x ?)?"
    r"(?:daily|weekly|(?:a |per |every |/)(?:day|night|week))\b"
    r"| [bt]\.?i\.?d\b| every (?:other day|\d+ (?:hours|h|weeks))\b"
    r"| (?:(?:in|at) (?:the )?)?(?:am and pm|morning and evening|[ap]m|morning|evening|night|bedtime)\b)?"
)
# After "and", a second amount belongs to it only if no other drug's name can follow: "6 mg AM and 5 mg PM."
_DOSE = _pattern(
    rf"(?<![\w.,/-]){_AMOUNT}(?:(?: -| alternating with|(?: up| \w+ed)? to"
    rf"|(?: for \d+ \w+)?,? then) {_AMOUNT}"
    rf"|,? and {_AMOUNT}(?= ?(?:[.,;()]|$)))?"
)
_OF_SOMETHING_ELSE = _pattern(r"\.? of (?!this|it\b|the (?:drug|med))")
_DOSAGE = _pattern(r"\b(?:dos(?:e|age)s?|taking|received|given)\b[^.;]*$")
_PILLS = _pattern(r" (?:tablets|tabs|capsules|caps|pills)\b")
_BETWEEN = r"(?:(?!(?:and|or|with|plus|to|then)\b)[\w%.-]+ ){0,2}"

_COUNT = (
    rf"\d{{1,3}}(?:(?:[.-]| to | or )\d{{1,2}})?|{'|'.join(NUMBERS)}|(?:a )?few|several|a couple(?: of)?|an?"
)
_UNIT = r"(?:minute|min|hour|hr|h|day|week|wk|month|year|yr|dose|cycle|course)s?\b"
_TIME = _pattern(
    rf"\b(?:(?:after|within|in less than) (?:(?:about|approximately|only|just) )?"
    rf"(?:{_COUNT}|the first)[ -]?{_UNIT}"
    rf"|(?:{_COUNT})[ -]?{_UNIT} (?:after|following)\b|(?:immediately|shortly|soon) (?:after|following)\b)"
)
# What a time is counted from: "3 days after" is followed by "the first dose".
_SINCE = _pattern(
    r"(?:(?<=after)|(?<=into)|(?<=following)| (?:after|following|of|on)\b)"
    r"(?: (?:being \w+ed on|starting|beginning|initiating|taking|using|receiving|stopping))?"
    r"(?: (?:the|this|my|his|her|an?)\b)?(?: (?:first|second|third|last)\b)?"
    r"(?: \w*(?:tion|ment|start|dose) of)?"
    r"(?: (?!(?:I|s?he|it|and|but|or|on|with|for|in|at|to|was|had|patient|\w{3,}ed)\b)[\w-]+(?: mg\b)?)?"
)
_LOOSE_END = _pattern(r"(?: (?:the|this|my|his|her|an?|of|on))+$")
_TREATMENT = (
    r"start|begin|initiat|taking|using|use\b|receiv|therapy|treatment|dose|inject|infus|administ|ingest|med|drug"
    r"|pill|shot|chemo|surgery|stopping|\d+ ?mg"
)
_IN_GENERAL = _pattern(r"\b(?:develops|occurs|(?:may|can) (?:occur|develop|cause)|usually|typically)\b")
_NEXT_EVENT = _pattern(r"\b(?:which|and)\b")
_OTHER_CLAUSE = _pattern(r";|\b(?:but|however|although|now|still)\b")
_BEGAN = _pattern(r"\b(?:develop|present(?:ed|ing)|occurr|experienc|began|appeared|complain|onset|suffered)")

_STOPPED = _pattern(
    r"\b(?:stop|quit\b|quitting|discontinu|withdraw|withh[eo]ld|cessation|ceased|dechallenge"
    r"|(?:went|came|got|been|being|taken|took \w+|going|coming|getting) off\b)"
)
_REPLACED = _pattern(r"\b(?:off|switch\w*|changed|removed|taken out)\b")
_RECOVERED = _pattern(
    r"\b(?:resol[uv]|recover|subsid|disappear|improv|went away|gone\b|(?:to|was|were) normal\b|normali[sz]"
    r"|(?:was|felt|feel|feeling|am|got) (?:(?:so|very|much|far|way|a lot|a little|a bit|\w+ly) ){0,2}better)"
)
_DOUBT = _pattern(
    r"\b(?:no|not|never|despite|although|persist\w*|fail\w*|without|may|can|should|usually)\b|n['’]t\b"
)
_NOT_YET = _pattern(
    r"\b(?:will|won['’]t|going to|hop(?:e|es|ing|efully)|to see (?:if|whether)|if I|wonder\w*)\b[^.!?]*"
)
_RECURRED = _pattern(
    r"\b(?:re(?:curred|appeared)|recurrence)\b[^.]*"
    r"\b(?:re-?(?:challeng|exposure|introduc|start|administ)|(?:second|next) (?:dose|course|cycle))"
)


def _sentence_spans(text: str) -> list[tuple[int, int]]:
    # Some exports join the parts of an abstract with ".;". The same length keeps the offsets.
    return sentences(text.replace(".; ", ".\n\n"))


class Course:
    """What one text says of one effect. `names` are the drug's, and `others` the other drugs in it."""

    def __init__(self, text: str, evidence: Evidence, names: Sequence[str], others: Sequence[str]) -> None:
        self._text, self._evidence, self._others = text, evidence, others
        self._effect = evidence.passage[evidence.start : evidence.end].lower()
        self._name = rf"(?:{'|'.join(map(re.escape, names))})\b"
        # A case report tells of one event in many words, and a patient of many effects in few.
        self._one_event = evidence.kind is Kind.PAPER

    def dose(self) -> str | None:
        """The reader's dose unless it is of something else, or else the first one beside the drug's name."""
        follows = _pattern(rf"\.?\)? (?:(?:dose )?of {_BETWEEN})?{self._name}")
        precedes = _pattern(rf"\b{self._name}(?: [a-z]+)?[ ,(]+(?:at )?(?:an? (?:\w+ )?dos\w+ of )?$")
        text, read, named = self._text, self._evidence.dose, []
        for dose in _DOSE.finditer(text):
            before = text[max(0, dose.start() - 80) : dose.start()]
            own = follows.match(text, dose.end()) or precedes.search(before)
            same = read and re.search(rf"(?<![\d.]){re.escape(read)}", dose[0])
            # A paper's other amounts are laboratory values, and a patient's are nearly always doses.
            likely = not self._one_event or _DOSAGE.search(
                before + dose[0] + text[dose.end() : dose.end() + 12]
            )
            pills = _PILLS.match(text, dose.end()) and re.search(r"\b(\d+) (?:[A-Za-z]+ )?$", before)
            words = f"{pills[1]} × {dose[0]}" if pills else dose[0]
            if same and (own or (likely and not _OF_SOMETHING_ELSE.match(text, dose.end()))):
                return words
            named += [words] if own else []
        return next(iter(named), None)

    def onset(self) -> str | None:
        """The time at which the effect began, with what it is counted from."""
        elsewhere = [s for s in self._sentences if self._one_event and _BEGAN.search(s) and self._is_own(s)]
        told = (s for s in (*self._naming_the_effect, *elsewhere) if not _IN_GENERAL.search(s))
        words = next(filter(None, map(self._time_in, told)), None)
        return words and (words.lower() if words.isupper() else words[0].lower() + words[1:])

    def _time_in(self, sentence: str) -> str | None:
        read = re.search(re.escape(self._evidence.onset), sentence) if self._evidence.onset else None
        if not (time := read or _TIME.search(sentence)):
            return None
        words = _LOOSE_END.sub(
            "", sentence[time.start() : (_SINCE.match(sentence, time.end()) or time).end()]
        )
        around = words if read else sentence[: time.end()] + _NEXT_EVENT.split(sentence[time.end() :])[0]
        if (_STOPPED.search(around) or _RECOVERED.search(around)) and not self._evidence.withdrawal:
            return None
        effect = sentence.lower().find(self._effect)
        if effect >= 0 and _OTHER_CLAUSE.search(sentence, *sorted((effect, time.start()))):
            return None
        # "After two weeks" is counted from the first dose, but "after two weeks of fasting" is not.
        unanchored = (
            effect >= 0 and words == time[0] and not re.search("(?i)(?:after|following|into|later)$", words)
        )
        from_treatment = re.search(
            rf"\b(?:{_TREATMENT}|{self._name})", sentence[time.start() :][: len(words) + 15], re.I
        )
        return words if unanchored or from_treatment else None

    def dechallenge(self) -> bool:
        """Whether it got better after the drug was stopped. A plan to stop does not count."""
        if self._evidence.dechallenge:
            done = _NOT_YET.sub("", self._text)
            return bool(_STOPPED.search(done) or _REPLACED.search(done))
        told = (_NOT_YET.sub("", sentence) for sentence in self._affirmed)
        return not self._evidence.withdrawal and any(
            _STOPPED.search(s) and _RECOVERED.search(s) for s in told
        )

    def rechallenge(self) -> bool:
        return self._evidence.rechallenge or any(map(_RECURRED.search, self._affirmed))

    @cached_property
    def _sentences(self) -> list[str]:
        return [self._text[start:end] for start, end in _sentence_spans(self._text)]

    @cached_property
    def _naming_the_effect(self) -> list[str]:
        """The sentence of the mention itself, then any other with the same words."""
        passage, at = self._evidence.passage, self._evidence.start
        own = [passage[start:end] for start, end in _sentence_spans(passage) if start <= at < end]
        return [*own, *(sentence for sentence in self._sentences if self._effect in sentence.lower())]

    @cached_property
    def _affirmed(self) -> list[str]:
        """The sentences on this effect and this drug that hold no denial or doubt."""
        about = self._sentences if self._one_event else self._naming_the_effect
        return [sentence for sentence in about if self._is_own(sentence) and not _DOUBT.search(sentence)]

    def _is_own(self, sentence: str) -> bool:
        named = re.search(rf"\b{self._name}", sentence, re.IGNORECASE)
        return bool(named) or not any(other in sentence.lower() for other in self._others)
