"""Which examples are frozen for the gate. Names alone decide, so that none ever changes sides."""

from zlib import crc32

from labelgap.core.document import Document, Kind, site_of

ONE_DRUG_IN, ONE_SITE_IN = 5, 10


def is_frozen_drug(drug: str) -> bool:
    return crc32(drug.encode()) % ONE_DRUG_IN == 0


def is_frozen(document: Document, drug: str) -> bool:
    """Only web pages go by site: all papers would share PubMed's, and all posts one forum's."""
    site = site_of(document.url) if document.kind is Kind.PAGE else ""
    return is_frozen_drug(drug) or (bool(site) and crc32(site.encode()) % ONE_SITE_IN == 0)
