"""Reword a note or an error for a page, whose reader has no terminal.

Messages are written once, and name the command, option or setting that helps. A page leaves that clause out,
and gives a link or plain words in its place. This also covers the notes of runs that are already stored.
"""

from dataclasses import dataclass

from labelgap.review.wording import COMMAND, without_commands


@dataclass(frozen=True, slots=True)
class Remedy:
    """A sentence or, with `path`, the words of a link that only a reviewer can follow."""

    words: str
    path: str | None = None


# By part of the command that each replaces. The first that fits wins.
_REMEDIES = (
    ("import documents", Remedy("Upload documents", "/upload")),
    ("import labels", Remedy("Upload the label", "/upload")),
    ("--label", Remedy("Upload the label", "/upload")),
    ("labelgap web", Remedy("Set up web search", "/#engines")),
    ("labelgap update`", Remedy("A search that goes online downloads what is missing.")),
    ("labelgap watch", Remedy("Open the inbox", "/inbox")),
    ("--route", Remedy("Its verdicts may not hold for them.")),
)
_ASK_THE_OPERATOR = Remedy("Whoever runs this server can put this right.")


@dataclass(frozen=True, slots=True)
class PlainMessage:
    words: str
    link: Remedy | None = None


def plainly(message: str) -> PlainMessage:
    """The message without the clauses that name a command, and with what its reader can do instead."""
    commands = " ".join(COMMAND.findall(message))
    if not commands:
        return PlainMessage(message)
    words = without_commands(message)
    remedy = next((remedy for part, remedy in _REMEDIES if part in commands), _ASK_THE_OPERATOR)
    return PlainMessage(words, remedy) if remedy.path else PlainMessage(f"{words} {remedy.words}".strip())
