"""Finds the personal details in a text or a URL. A new rule is a function and a row of `_RULES`."""

import re
from collections.abc import Callable, Iterator

from ahocorasick_rs import AhoCorasick

from labelgap.core.masking import names, numbers
from labelgap.core.masking.details import Detail, DetailKind, merged

_AT = r"(?:@|%(?:25)*40|\(at\)|\[at\])"
# Not "/@member", and not an image such as "logo@2x.png".
_EMAIL_IN_URL = re.compile(
    r"(?:%(?:25)*(?:2[0cf]|3[acdf])|(?<![\w.+%-]))"
    rf"((?:[\w.+'-]|%(?:25)*2[be]){{1,100}}+{_AT}(?!\dx\.)(?:[\w-]{{1,63}}+(?:\.|%2e)){{1,5}}[a-z]{{2,24}})",
    re.IGNORECASE,
)
_USER_IN_URL = re.compile(r"(?<=://)[^/?#\s]*@")
_PARAMETER = re.compile(
    r"(?<=[?&;#/])(?:(?P<date>dob|date[_-]?of[_-]?birth|birth[_-]?date)|(?P<id>mrn|ssn|(?:patient|pt)[_-]?(?:id|no))"
    r"|(?P<name>(?:patient|first|last|full|sur)[_-]?name))=(?P<value>[^&;#\s\[]+)",
    re.IGNORECASE,
)
_PARAMETER_KINDS: tuple[DetailKind, ...] = ("date", "id", "name")
_EMAIL_REACH = 400


# Each rule, with its cues: the words that may introduce a detail. It is called with the text and the start
# and end of a cue, and yields the details that it finds there.
_RULES: dict[Callable[[str, int, int], Iterator[Detail]], str] = {
    numbers.birth_date: "dob, d.o.b, d/o/b, date of birth, birth date, birthdate, birthday is, birthday:, "
    "year of birth, birth year, yob",
    numbers.date_after_born: "born",
    numbers.record_number: "mrn, mr#, mr #, ssn, patientid",
    numbers.number_of_holder: "patient, pt, subject, participant, client, resident, member, hospital, "
    "record, chart, case, file, account, acct, admission, encounter, policy, insurance, medicare, medicaid, "
    "nhs, rx, prescription",
    numbers.bare_id: "id",
    names.stated_name: "my name, her name, his name, patient name, patient's name, patient’s name, pt name, "
    "pt. name, pt's name, full name, first name, last name, surname",
    names.name_in_form: "name:",
    names.name_of_subject: "pt, patient, client, caller, resident, reporter, i am, i'm, i’m, im, this is",
    names.name_with_title: "mr, mrs, ms, miss",
    names.name_of_relative: "wife, husband, son, daughter, mother, father, mom, mum, dad, sister, brother",
}
_CUES = [(cue, rule) for rule, cues in _RULES.items() for cue in cues.split(", ")]
# One search for all cues is far quicker than trying each rule's patterns on the whole text.
_SEARCH = AhoCorasick([cue for cue, _ in _CUES])
_ESCAPED_AT = re.compile("%(?:25)*40")


def details_in(text: str) -> list[Detail]:
    """The details in a text, sorted and never overlapping."""
    found: list[Detail] = []
    # "İ" is the one letter that grows in lower case, which would shift every offset after it.
    for cue, start, end in _SEARCH.find_matches_as_indexes(text.replace("İ", "I").lower(), overlapping=True):
        inside_a_word = text[start - 1 : start].isalnum() or (
            text[end - 1].isalpha() and text[end : end + 1].islower()
        )
        if not inside_a_word:
            found += _CUES[cue][1](text, start, end)
    # An e-mail address in a quoted link. Cleaning has removed those with a plain "@".
    for at in _ESCAPED_AT.finditer(text) if "%" in text else ():
        near = _EMAIL_IN_URL.finditer(text, max(0, at.start() - _EMAIL_REACH), at.end() + _EMAIL_REACH)
        found += [
            Detail(*email.span(1), "email") for email in near if email.start(1) < at.start() < email.end(1)
        ]
    return merged([*found, *names.repeats(text, found)]) if found else []


def details_in_url(url: str) -> list[Detail]:
    found = [
        Detail(*parameter.span("value"), kind)
        for parameter in (_PARAMETER.finditer(url) if "=" in url else ())
        for kind in _PARAMETER_KINDS
        if parameter[kind]
    ]
    if "@" in url or "%" in url or "at)" in url or "at]" in url:
        found += [Detail(*email.span(1), "email") for email in _EMAIL_IN_URL.finditer(url)]
    return merged(found)


def without_user(url: str) -> str:
    """The URL without the name and password before its host."""
    return _USER_IN_URL.sub("", url, count=1) if "@" in url else url
