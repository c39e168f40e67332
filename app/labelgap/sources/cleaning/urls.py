"""Gives each page's URL one spelling, so that a page is fetched and counted once."""

import re

import httpx

from labelgap.core.limits import URL_CHARACTERS

_TRACKING = re.compile(
    r"(?:utm_\w+|[fg]b?clid|gclsrc|[gw]braid|dclid|msclkid|yclid|srsltid|igshid|mc_[ce]id|_g[al]|_hs\w+"
    r"|mkt_tok|ref_src|phpsessid|jsessionid)(?:=|$)"
    # The sessions of phpBB and vBulletin, which give a visitor without cookies a new one in every link.
    r"|s(?:id)?=[0-9a-f]{32}$",
    re.IGNORECASE,
)
_PUBMED = re.compile(
    r"https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|(?:www\.)?ncbi\.nlm\.nih\.gov/(?:m/)?pubmed"
    r"|(?:www\.)?europepmc\.org/(?:article|abstract)/med)/0*([1-9][0-9]{0,8})/?(?:\?|$)",
    re.IGNORECASE,
)


def canonical_url(text: str) -> str | None:
    """The URL without fragment, user, default port or tracking. None if it is too long or not http(s)."""
    try:
        url = httpx.URL(text.strip())
        if url.scheme not in ("http", "https") or not url.host or "%" in url.host:
            return None
        if not 0 <= (url.port or 0) <= 65535:
            return None
        # The rest of the query keeps its order and escapes, which some sites depend on.
        kept = [part for part in url.query.decode().split("&") if part and not _TRACKING.match(part)]
        path = url.raw_path.partition(b"?")[0].decode()
        origin = httpx.URL(scheme=url.scheme, host=url.host, port=url.port)
    except (httpx.InvalidURL, UnicodeError):
        return None
    whole = f"{origin}{path}?{'&'.join(kept)}" if kept else f"{origin}{path}"
    return whole if len(whole) <= URL_CHARACTERS else None


def pmid_in(url: str) -> str | None:
    """The PMID in a link to PubMed or Europe PMC, or None for any other link."""
    match = _PUBMED.match(url)
    return match[1] if match else None
