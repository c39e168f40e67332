"""The stated limits on input."""

MB = 1_000_000
PAGE_BYTES = 10 * MB
LABEL_BYTES = 50 * MB
PDF_BYTES = 50 * MB
PAGES_PER_SOURCE = 1_000
NAME_CHARACTERS = 200
HTML_DEPTH = 5_000
PDF_PAGES = 2_000
ROW_CHARACTERS = 10 * MB
# Unpacked. The larger FDA drug file, the NDC directory, is about 70 MB.
DRUG_FILE_BYTES = 500 * MB
