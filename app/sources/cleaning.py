"""Makes outside text fit to store: entities decoded, spacing regular, personal details removed."""

import hmac
import html
import re
import unicodedata
from html.entities import html5

# Exports often escape text that a site had escaped already: "&amp;quot;". The semicolon is required,
# or "pain&numbness" and "?a=1&copy=2" would be read as entities.
_ENTITY = re.compile(r"&(?:amp;|#0{0,2}38;|#x26;)*+(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]\w{1,31};)?")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_ODD_SPACE = re.compile(r"[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# Controls, soft hyphens, zero-width and direction marks, and halves of surrogate pairs.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_SPACES = re.compile(r"  +")
_PADDED_TAB = re.compile(r" ?\t ?")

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
# Few texts pass this test, which spares the rest all the patterns above.
_MANY_DIGITS = re.compile(r"\d(?:[-.()* A-Z]{0,2}\d){4}")

# A link ends before the punctuation of the sentence that it stands in.
_URL = re.compile(r"""\b(?:https?://|www\.(?=[\w-]{1,63}\.))[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)
# Dots between digits may be a mistyped dose, and "+++" is a lab value, so both stay.
_REPEATED_MARK = re.compile(
    r"([!?])[!?]++|(?<![\d.,])([.,])\2++|(?<=\d)([.,])\3++(?!\d)|([;:])\4++|(…)[….]*+"
)
_RULE = re.compile(r"([-_=~*])\1{2,}+")


def clean(text: str) -> str:
    """The text as it is stored. Lines and tabs are kept; blank lines are not."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if not text.isprintable():
        text = _LINE_BREAK.sub("\n", _COLOUR_CODE.sub("", text))
        text = _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text))
    return _without_personal_details(_regular_spacing(unicodedata.normalize("NFC", text)))


def clean_post(text: str) -> str:
    """As `clean`, and without links and repeated punctuation."""
    text = _RULE.sub(r" \1 ", _URL.sub("", clean(text)))
    # The space keeps "took...5 mg" from becoming half a milligram.
    text = _REPEATED_MARK.sub(lambda run: run[0][0].replace("…", ".") + " ", text)
    return _regular_spacing(text)


def author_hash(name: str, secret: bytes) -> str:
    """Stands for a writer without naming them. The secret stops anyone from trying names against it."""
    return hmac.digest(secret, " ".join(name.casefold().split()).encode(errors="replace"), "sha256")[
        :12
    ].hex()


def _character(entity: re.Match[str]) -> str:
    name = entity[1] or ""
    # html.unescape alone would also decode the "&not" of "&nothing;".
    return html.unescape("&" + name) if name[:1] == "#" or name in html5 else "&" + name


def _regular_spacing(text: str) -> str:
    if "  " in text:
        text = _SPACES.sub(" ", text)
    if "\t" in text:
        text = _PADDED_TAB.sub("\t", text)
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _without_personal_details(text: str) -> str:
    if "@" in text or "(at)" in text or "[at]" in text:
        text = _EMAIL.sub("[email]", text)
    if _MANY_DIGITS.search(text):
        text = _SOCIAL_SECURITY.sub("[id]", _NAMED_ID.sub(r"\1[id]", text))
        text = _NAMED_PHONE.sub(r"\1[phone]", _PHONE.sub("[phone]", text))
    return text
