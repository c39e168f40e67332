"""The site that an address belongs to."""

from urllib.parse import urlsplit


def site_of(url: str | None) -> str:
    """The host, in lower case and without "www.". Empty when there is none."""
    try:
        return (urlsplit(url or "").hostname or "").rstrip(".").removeprefix("www.")
    except ValueError:
        return ""
