"""The formats of exported files, by suffix, and which of them each kind of export has."""

from pathlib import PurePath
from typing import Literal

from labelgap.core.errors import BadInput

Format = Literal["csv", "xlsx", "ris", "html", "docx", "xml", "faers.csv"]

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "ris": "application/x-research-info-systems; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xml": "application/xml",
    "faers.csv": "text/csv; charset=utf-8",
}
# The first of each is the default.
OF_A_DRUG: tuple[Format, ...] = ("csv", "xlsx", "ris", "html", "docx", "faers.csv")
OF_AN_EFFECT: tuple[Format, ...] = ("html", "docx", "csv", "xlsx", "ris")
OF_A_CASE: tuple[Format, ...] = ("xml", "html", "docx")


def chosen_format(named: str | None, path: PurePath | None, *, effect: bool, case: bool) -> Format:
    """The format that is named, or else that of the file's suffix, or else the default."""
    if case and not effect:
        raise BadInput("A case belongs to the line listing of an effect. Name the effect too.")
    what, offered = (
        ("A case", OF_A_CASE) if case else ("An effect", OF_AN_EFFECT) if effect else ("A drug", OF_A_DRUG)
    )
    if not (named or path):
        return offered[0]
    name = f".{named}" if named or not path else path.name.lower()
    suffix = max((each for each in MEDIA_TYPES if name.endswith(f".{each}")), key=len, default=None)
    if suffix and suffix in offered:
        return suffix
    hint = " An E2B(R3) file holds one case: name the effect and the case." if suffix == "xml" else ""
    fault = f"There is no format {named!r} for this" if named else f"The format of {path} is not clear"
    raise BadInput(f"{fault}. {what} is exported as .{', .'.join(offered)}.{hint}")
