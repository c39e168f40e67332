"""Write a printable document as one HTML file that needs nothing else."""

from labelgap.review.export.printing import blocks
from labelgap.review.export.templates import rendered

# The content security policy. It is written into the page, so that it also protects a saved copy.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def html_page(document: blocks.Printable) -> bytes:
    return rendered("printing/page.html", document=document, policy=POLICY, blocks=blocks, is_a=isinstance)
