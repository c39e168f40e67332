"""The public data that training and evaluation read."""

from pathlib import Path

from labelgap.core.errors import BadInput


def required(file: Path) -> Path:
    if not file.is_file():
        raise BadInput(f"{file} is missing. docs/development.md says what the data folder holds.")
    return file
