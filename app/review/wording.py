"""Phrases that the inbox, the exports and the checkup share."""

from app.core.label import Label
from app.discovery.report import LabelSummary


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def label_name(label: Label | LabelSummary) -> str:
    parts = (label.title, label.maker, label.version and f"version {label.version}", label.date)
    return ", ".join(str(part) for part in parts if part)
