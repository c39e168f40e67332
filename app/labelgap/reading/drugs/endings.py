"""Find what follows a drug's name and is part of it: a device, a strength or a biologic's suffix."""

import re
from functools import cache

from labelgap_dictionaries.drug_tables import without_biologic_suffix, word_lists

# The FDA's suffixes have no meaning, so a word that has one is no suffix.
_SUFFIX = re.compile(
    r"[-‐‑](?!like|free|only|type|plus|dose|drug|rich|poor|base|arms|days)([a-z]{4})\b", re.IGNORECASE
)
# Characters looked at before a suffix.
_STEM = 12


def past_suffix(text: str, end: int) -> int:
    """The end of a name that seemed to stop at `end`, once the "-atto" of "adalimumab-atto" is added."""
    if suffix := _SUFFIX.match(text, end):
        whole = f"{text[max(0, end - _STEM) : end]}-{suffix[1]}"
        if len(without_biologic_suffix(whole)) < len(whole):
            return suffix.end()
    return end


def past_devices(text: str, end: int) -> int:
    """The same for an insulin's strength and for devices, as in "Humalog U-200 KwikPen"."""
    found = _devices().match(text, end)
    return found.end() if found else end


@cache
def _devices() -> re.Pattern[str]:
    devices = sorted(word_lists("forms")["device"], key=lambda device: (-len(device), device))
    names = "|".join(device.replace(" ", "[ -]") for device in devices)
    return re.compile(rf"(?:[®™]?[ \xa0-]{{1,2}}(?:{names}|u-?[1-5]00)\b){{1,3}}", re.IGNORECASE)
