"""Makes outside text fit to store: entities decoded, spacing regular, personal details removed."""

import html
import re
from html.entities import html5

from labelgap.core.characters import plain_characters
from labelgap.sources.cleaning.personal_details import without_personal_details

# Exports often escape text that a site had escaped already: "&amp;quot;". The semicolon is required,
# or "pain&numbness" and "?a=1&copy=2" would be read as entities.
_ENTITY = re.compile(r"&(?:amp;|#0{0,2}38;|#x26;)*+(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]\w{1,31};)?")
_SPACES = re.compile(r"  +")
_PADDED_TAB = re.compile(r" ?\t ?")

# The markup that web forms leave in a text. Anything else in angle brackets is the writer's: "BP <90".
_BREAK_TAG = re.compile(r"</?(?:br|p|div|li|ul|ol|h[1-6])(?: ?/| \w+=[^<>]*+)?>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|sub|sup)(?: \w+=[^<>]*+)?>", re.IGNORECASE)

# A link ends before the punctuation of the sentence that it stands in.
_URL = re.compile(r"""\b(?:https?://|www\.(?=[\w-]{1,63}\.))[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)
# Markdown's pictures, which Reddit also writes for an animation: "![gif](giphy|nC1t)".
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\s]{0,500}\)")
# Dots between digits may be a mistyped dose, and "+++" is a lab value, so both stay.
_REPEATED_MARK = re.compile(
    r"([!?])[!?]++|(?<![\d.,])([.,])\2++|(?<=\d)([.,])\3++(?!\d)|([;:])\4++|(…)[….]*+"
)
_RULE = re.compile(r"([-_=~*])\1{2,}+")


def clean(text: str) -> str:
    """The text as it is stored. Lines and tabs are kept; blank lines are not."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return without_personal_details(_regular_spacing(plain_characters(text)))


def clean_post(text: str) -> str:
    """As `clean`, and without links, pictures and repeated punctuation."""
    text = _RULE.sub(r" \1 ", _URL.sub("", _PICTURE.sub("", clean(text))))
    # The space keeps "took...5 mg" from becoming half a milligram.
    text = _REPEATED_MARK.sub(lambda run: run[0][0].replace("…", ".") + " ", text)
    return _regular_spacing(text)


def under_title(title: str | None, text: str) -> str:
    """The text with the title as its first line, unless it starts with that already."""
    return text if not title or text.partition("\n")[0] == title else f"{title}\n{text}".rstrip()


def without_tags(text: str) -> str:
    """The text without the HTML tags that web forms leave in it. Paragraph tags become line breaks."""
    return _INLINE_TAG.sub("", _BREAK_TAG.sub("\n", text)) if "<" in text else text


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
