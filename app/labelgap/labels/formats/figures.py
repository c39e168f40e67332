"""Tell what a table's cell holds: a figure, the size of a group, or the name of a body system."""

import re

from labelgap.labels.formats.headings import label_phrases

_FIGURE = re.compile(r"(?:[<>≤≥]? ?\d[\d\s.,%/<>()\[\]*†‡§¶\-–]*(?: [a-z])?|[-–—]{1,3}|N/?[AR])")
GROUP_SIZE = re.compile(r"\(?\b[Nn] ?= ?\d[\d,]*\)?")
_WORD = re.compile(r"[a-z]+")


def is_figure(cell: str) -> bool:
    """True for "12", "<1%", "7 (6.5%)" and the dash that stands for none."""
    return _FIGURE.fullmatch(cell) is not None


def is_group_size(cell: str) -> bool:
    """True for "(N=705)"."""
    return GROUP_SIZE.fullmatch(cell) is not None


def is_body_system(line: str) -> bool:
    """True for a heading such as "Digestive System" or "Body as a Whole"."""
    words = _WORD.findall(line.lower())
    return bool(words) and (words[-1] in ("system", "disorders") or {*words} <= {*label_phrases("system")})
