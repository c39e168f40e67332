"""Replaces a writer's contact details, and leaves doses, dates and lab values alone.

A document's key hashes the text after this step, so changing a rule here changes keys. Add new rules to
`core.masking`, which runs after the key is made.
"""

import re

_EMAIL = re.compile(
    r"""(?<![\w%+-])[\w%+-]{1,64}+(?:\.[\w%+-]{1,64}+){0,5}+
    (?:
        (?:@|[ ]?[(\[]at[)\]][ ]?)(?:[^\W_][\w-]{0,62}+(?:\.|[ ]?[(\[]dot[)\]][ ]?)){1,5}
        # Exports that drop line breaks glue the next word on: "aol.comThanks".
        (?:(?i:com|net|org|edu|gov)|[a-z]{2,24}(?![a-z])|[A-Z]{2,24}\b)
        # With spaces, "@" may only mean "at", so the host must be one for mail.
      | [ ]?@[ ]?
        (?i:(?:aol|comcast|[gy]mail|hotmail|icloud|live|msn|netzero|outlook|yahoo)(?:[ ]?\.[ ]?|[ ]dot[ ])
        (?:com|net|co\.uk))
    )""",
    re.VERBOSE,
)
# A run of digits is not a phone number when it is part of a longer code or an amount.
_ALONE_BEFORE = r"(?<![\d/_=])(?<!\d[.,-])"
_ALONE_AFTER = r"(?![\d/_]|[.,-]\d|[ ]?(?i:mg|mcg|[µμu]g|ml|iu|units?|k?cal|calories)\b)"
_PHONE = re.compile(
    rf"""{_ALONE_BEFORE}(?:
        (?:\+?1[-. ]?)?(?:\([2-9]\d\d\)[-. ]?|[2-9]\d\d[-.])[2-9]\d\d[-. ]\d{{4}}    # North America
      | (?:\+?1[ ])?[2-9]\d\d[ /]?[2-9]\d\d-\d{{4}}
      | (?:\+?1[ *])?[2-9]\d\d[ *][2-9]\d\d[ *](?!\d\d[05]0)\d{{4}}    # round numbers are a row of doses
      | (?<![\w#])(?:1?[2-9]\d\d[2-9]\d{{6}}|07\d{{9}})\b    # a PMID has at most eight digits
      | (?<![\w+])\+[1-9]\d{{0,2}}[-. ]?(?:\(\d{{1,4}}\)[ ]?)?\d(?:[- ]?\d){{7,11}}  # with a country code
      | \b0[1-37]\d{{1,3}}[ ]\d{{3,4}}[ ]?\d{{3,4}}                                  # Britain
    ){_ALONE_AFTER}""",
    re.VERBOSE,
)
_SOCIAL_SECURITY = re.compile(rf"{_ALONE_BEFORE}(?<![A-Za-z-])\d{{3}}-\d\d-\d{{4}}{_ALONE_AFTER}")
# Other digits could be a PMID or a count, so they go only after words that say what they are.
_CALLED = r"(?:[ ]?(?:number|num|no|id|is|was|me|us|at|on)\b|[ ]?[#:.=]){0,5}+[ ]?"
_NAMED_PHONE = re.compile(
    rf"""(\b(?:(?:tele|cell)?phone|tel|mobile|fax|call|text|whatsapp|my[ ](?:cell|number)){_CALLED})
    (?!(?:19|20)\d\d-(?:19|20)\d\d\b)
    (?:\(?\d(?:[-.() ]{{0,2}}\d){{9,12}}|\d{{3}}-\d{{4}}){_ALONE_AFTER}""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_ID = re.compile(
    rf"""(\b(?:ssn|mrn|social[ ]security|medical[ ]record|passport|driver'?s[ ]licen[cs]e
      | (?:patient|member|policy|account|insurance|medicare|medicaid|nhs|chart|claim|rx|prescription|card)
        (?=[ ]?(?:id\b|number|no\b|\#))){_CALLED})
    (?=[a-z\d-]{{6}}|\d{{3,4}}[ ]\d{{2,4}}[ ]\d{{4}})(?=(?:[a-z -]{{0,4}}\d){{4}})
    (?:\d{{3,4}}(?:[ ]\d{{2,4}}){{2,3}}\b|[a-z\d][a-z\d-]{{4,22}}[a-z\d]\b){_ALONE_AFTER}""",
    re.VERBOSE | re.IGNORECASE,
)
# A quick test: a text that fails it cannot match the number patterns above.
_MANY_DIGITS = re.compile(r"\d(?:[-.()* A-Z]{0,2}\d){4}")

# "120 pounds", "2 Blocks Down The Street" and "In 2008 Wall Street" begin as an address does.
_NOT_A_STREET_NAME = (
    r"(?!(?i:a|an|the|my|on|in|at|of|off|for|from|to|and|or|per|is|was|down|up|wall|mgs?|mcg|ml|lead"
    r"|(?:hour|day|week|month|year|time|mile|block|pound|lb|dollar|pill|tablet)s?)\b)"
)
_STREET_WORD = (
    rf"{_NOT_A_STREET_NAME}(?:[A-Za-z][a-z']{{0,19}}+|[A-Z]{{2,20}}+|\d{{1,3}}(?i:st|nd|rd|th))\.?[ ]"
)
_FLAT = r"(?:,?[ ](?i:apt|apartment|suite|flat)\b\.?[ ]?\#?[ ]?\d{1,5}[A-Za-z]?\b)"
_TOWN = (
    r"(?:,?[ ]?(?:[A-Z][A-Za-z]{1,19}+\.?[ ]?,?[ ]){1,4}\d{5}(?:-\d{4})?(?!\d|[ ]?(?i:mg|mcg|iu|units?)\b))"
)
# The first character is matched before looking behind it, so that the search can skip to digits.
_STREET_ADDRESS = re.compile(
    rf"""[1-9](?<![\w.,/$'-]\d)\d{{0,4}}[ ]
    (?:
        # Words that nearly always mean a street. The last line rules out "Road Traffic" and "Street Drugs".
        (?=[A-Z\d])(?:{_STREET_WORD}){{1,3}}?
        (?:(?:Street|STREET|Avenue|AVENUE|Road|ROAD|Boulevard|Lane|Highway|Parkway)\b
          |(?:Ave|Rd|Blvd|Hwy|Pkwy)\b\.?)
        (?:{_FLAT}{_TOWN}?|{_TOWN}|(?![ -][A-Z]|[ ](?:traffic|accident|drug|value|price|rage|trip|test)))
        # "Dr" is mostly a doctor, "CT" a scan and "St" John's wort, so these need a flat or a town.
      | (?:{_STREET_WORD}){{1,3}}?
        (?i:street|st|avenue|ave|road|rd|blvd|lane|ln|drive|dr|court|ct|circle|way|place|terrace)\b\.?
        (?:{_FLAT}{_TOWN}?|{_TOWN})
    )""",
    re.VERBOSE,
)
_POST_BOX = re.compile(
    rf"(?:P\.?[ ]?O|\bp\.?[ ]?o)\.?[ ]?(?:Box|box|BOX)[ ]?\#?\d{{1,7}}{_TOWN}?", re.VERBOSE
)
# Not after "Thanks", which is as often said to a drug or a doctor.
_SIGNATURE = re.compile(
    r"""(\b(?i:regards|sincerely(?:[ ]yours)?|yours[ ](?:truly|faithfully)|best[ ]wishes)[ ]?[,:\n]\s?)
    [A-Z][\w'.-]*+(?:[ ][A-Z][\w'.-]*+){0,2}(?=(?:[\s,]+\[(?:email|phone|address)\])*\Z)""",
    re.VERBOSE,
)
_SIGNATURE_CHARACTERS = 100
# Far quicker to look for than the signature itself.
_CLOSING = re.compile("regards|sincerely|yours|wishes")


def without_personal_details(text: str) -> str:
    if "@" in text or "(at)" in text or "[at]" in text:
        text = _EMAIL.sub("[email]", text)
    if _MANY_DIGITS.search(text):
        text = _SOCIAL_SECURITY.sub("[id]", _NAMED_ID.sub(r"\1[id]", text))
        text = _NAMED_PHONE.sub(r"\1[phone]", _PHONE.sub("[phone]", text))
    text = _STREET_ADDRESS.sub("[address]", text)
    if "ox" in text or "OX" in text:
        text = _POST_BOX.sub("[address]", text)
    end = text[-_SIGNATURE_CHARACTERS:]
    if _CLOSING.search(end.casefold()):
        text = text[:-_SIGNATURE_CHARACTERS] + _SIGNATURE.sub(r"\1[name]", end)
    return text
