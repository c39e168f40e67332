"""Load the shipped background: how often each effect is reported for many drugs, in public texts."""

from functools import cache
from importlib.resources import files

from pydantic import TypeAdapter

from labelgap.models.files import read_checked
from labelgap.store.backgrounds import Background

COUNTS = "counts.json"
AS_JSON = TypeAdapter(Background)


@cache
def shipped_background() -> Background:
    return AS_JSON.validate_json(read_checked(files("labelgap.models") / "counts", COUNTS))
