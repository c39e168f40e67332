"""Find the patient's age and sex where a text states them. Nothing is inferred from names or illnesses."""

import re
from dataclasses import dataclass
from typing import Literal

from labelgap.core.document import Reporter

Sex = Literal["female", "male"]

NUMBERS = (  # noqa: SIM905
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
).split()
_OLDEST = 115
_FEMALE = "woman|female|lady|girl|primigravida|primipara|parturient"
_MALE = "man|male|gentleman|boy|guy"
_HER = "wife|mother|mom|mum|daughter|sister|grandmother|grandma|granddaughter|aunt|niece|girlfriend"
_HIM = "husband|hubby|father|dad|son|brother|grandfather|grandpa|grandson|uncle|nephew|boyfriend"
_SEXED = rf"(?P<who>{_FEMALE}|{_MALE})\b(?!['’]s)"
_RELATIVE = rf"(?P<who>{_HER}|{_HIM})"
_NUMBER = rf"(?<![\w.-])(?P<number>\d{{1,3}}(?:\.\d)?|{'|'.join(NUMBERS)})(?: 1/2)?"
_OLD = (
    rf"{_NUMBER}[- ]?(?:(?P<unit>year|yr|month|mo|week|wk|day)s?\.?[- ]{{0,2}}(?:old|of age)\b|y/?o\b|y\.o\.)"
)
# A number that can only be an age, since no unit or noun follows: "I am 54 and...", but not "I am 5 feet".
_BARE = rf"{_NUMBER}(?= ?(?:yrs?\.?|years?)? ?(?:[.,;!)](?!\d)|$|(?:and|with|but|now)\b))"
_FEW_WORDS = r"(?:(?!(?:and|with|who|of|to|my|for)\b)[\w-]+,? ){0,4}?"
_I_AM = r"\b(?:I am|I['’]?m)(?: (?:now|only|just))?"


def _any_of(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


# Each pattern may have the groups `number`, `unit` and `who`.
_OF_THE_WRITER = _any_of(
    rf"{_I_AM} (?:an? {_FEW_WORDS})?{_OLD}",
    rf"{_I_AM} {_BARE}",
    rf"(?:{_I_AM}|\bas) an? {_FEW_WORDS}{_SEXED}",
    rf"{_I_AM} {_SEXED}",
    rf"(?<!my )(?<!our ){_OLD},? {_FEW_WORDS}{_SEXED}",
    rf"{_I_AM} an? {_NUMBER} ?(?:years?|yrs?\.?) {_SEXED}",
    rf"(?:^|[.!] |{_I_AM} an? ){_SEXED},? (?:aged? )?(?:{_BARE})",
    rf"(?:^|[.!] |\bmy )age(?: is|:)? {_BARE}",
)
_OF_A_RELATIVE = _any_of(
    rf"\b(?:my|our) (?:now )?{_OLD}",
    rf"\b(?:my|our) (?:[\w./-]+ ){{0,3}}?{_RELATIVE}(?:['’]?s)?\b",
    *(
        rf"\b(?:he|she|{_HER}|{_HIM})(?:,? who)?(?: is|['’]s|,| \(|,? aged?)(?: now| only)? ?{age}"
        for age in (_OLD, _BARE)
    ),
)
_OF_A_PATIENT = _any_of(
    rf"{_OLD}(?!s)",
    rf"(?:{_OLD},?|\ban?) {_FEW_WORDS}{_SEXED}",
    rf"\b(?:{_FEMALE}|{_MALE}|patient|child),? (?:aged|age|of) {_NUMBER}(?: (?P<unit>year|month|week|day))?",
    rf"\b(?:age|aged): ?{_NUMBER}(?: (?P<unit>year|month|week|day))?",
    rf"\b(?:sex|gender): ?(?P<who>{_FEMALE}|{_MALE}|f|m)\b",
    rf"{_OLD} (?-i:(?P<who>[FM]))\b",
)
_SEVERAL = re.compile(
    rf"\b(?:[2-9]|[1-9]\d|{'|'.join(NUMBERS[1:])}|several) (?:(?!of |in )[\w-]+ ){{0,3}}?"
    r"(?:cases|patients|women|men|children|infants|neonates|recipients|adolescents)\b|\bcase series\b",
    re.IGNORECASE,
)
# "I walk like a 90 year old man" and "I feel as if I am 80" say nothing of the writer.
_LIKENESS = re.compile(
    r"\b(?:like|as if|as though|than|into|feel|feeling|felt|think|thought|(?:body|mind|memory|energy) of) "
    r"(?:(?:I am|I['’]?m|I was|I were|s?he is|s?he['’]s|an?) )+[\w-]+",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:[Ss]he|[Hh]er|[Hh]e|his)\b")
_IS_FEMALE = re.compile(f"{_FEMALE}|{_HER}|f", re.IGNORECASE)
_UNITS = {"m": "month", "w": "week", "d": "day"}
_IN_A_YEAR = {"year": 1, "month": 12, "week": 52, "day": 365}


@dataclass(frozen=True, slots=True)
class Age:
    number: float
    # "year", "month", "week" or "day".
    unit: str = "year"

    @property
    def years(self) -> float:
        return self.number / _IN_A_YEAR[self.unit]

    def __str__(self) -> str:
        return f"{self.number:g}" + ("" if self.unit == "year" else f" {self.unit}{'s' * (self.number != 1)}")


@dataclass(frozen=True, slots=True)
class Patient:
    age: Age | None = None
    sex: Sex | None = None
    # The text describes more than one patient, so no age or sex is given.
    several: bool = False


def patient_in(text: str, reporter: Reporter) -> Patient:
    """`reporter` tells whose age counts. A value is left out if the text gives two that disagree."""
    first_hand = {Reporter.PATIENT: _OF_THE_WRITER, Reporter.CAREGIVER: _OF_A_RELATIVE}
    if reporter in first_hand:
        text = _LIKENESS.sub("", text)
    found = [m.groupdict() for each in first_hand.get(reporter, _OF_A_PATIENT) for m in each.finditer(text)]
    ages = {_age(each["number"], each.get("unit")) for each in found if each.get("number")}
    ages = {age for age in ages if 0 < age.number <= _OLDEST}
    sexes: set[Sex] = {
        "female" if _IS_FEMALE.fullmatch(each["who"]) else "male" for each in found if each.get("who")
    }
    # A report of one patient often ends with how many cases the literature has.
    if reporter not in first_hand and (len(ages) > 1 or _SEVERAL.search(_before_first_age(text))):
        return Patient(several=True)
    if reporter is Reporter.LITERATURE and not sexes:
        sexes = {"female" if word.lower() in ("she", "her") else "male" for word in _PRONOUN.findall(text)}
    if len(sexes) > 1 and reporter is Reporter.CAREGIVER:
        return Patient()
    return Patient(ages.pop() if len(ages) == 1 else None, sexes.pop() if len(sexes) == 1 else None)


def _before_first_age(text: str) -> str:
    age = _OF_A_PATIENT[0].search(text)
    return text[: age.start()] if age else text


def _age(number: str, unit: str | None) -> Age:
    value = NUMBERS.index(number.lower()) + 1 if number.isalpha() else float(number)
    return Age(value, _UNITS.get((unit or "y")[0].lower(), "year"))
