"""Remove API keys and passwords from a text, such as a library's error, before it is shown or saved."""

import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus, unquote
from urllib.request import getproxies

from pydantic import SecretStr

from labelgap.core.settings import Settings

# Not a URL parser, because an address that cannot be parsed is the likeliest to be quoted in an error.
_PASSWORD = re.compile(r"(?:[\w+]+://)?[^:]*:(?!//)(.+)@", re.DOTALL)


def without_secrets(text: str, settings: Settings) -> str:
    """Replaces each configured API key, and each password in a configured URL, with "[key]"."""
    spellings = {
        spell(secret) for secret in _secrets(settings) for spell in (str, unquote, quote, quote_plus)
    }
    # Longest first, since one may hold another.
    for spelling in sorted(filter(None, spellings), key=len, reverse=True):
        text = text.replace(spelling, "[key]")
    return text


def _secrets(settings: Settings) -> Iterator[str]:
    for value in (*dict(settings).values(), *getproxies().values()):
        if isinstance(value, SecretStr):
            value = value.get_secret_value().strip()
            yield value
        if isinstance(value, str) and (password := _PASSWORD.match(value)):
            yield password[1]
