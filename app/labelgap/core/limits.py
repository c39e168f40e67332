"""The largest input that labelgap accepts, of each kind."""

MB = 1_000_000
PAGE_BYTES = 10 * MB
LABEL_BYTES = 50 * MB
LABEL_WORD_CHARACTERS = 100_000
# A longer stretch without a space is data, not prose, and the reader passes over it.
WORD_CHARACTERS = 1_000
FAERS_TABLE_BYTES = 500 * MB
PDF_BYTES = 50 * MB
# PubMed lists no more than this for one search.
HITS_PER_SOURCE = 9_999
# From one web search engine, or named by the user.
PAGES_PER_SOURCE = 1_000
NAME_CHARACTERS = 200
URL_CHARACTERS = 2_000
HTML_DEPTH = 5_000
HTML_TAGS = 300_000
HTML_ATTRIBUTES = 5_000
PDF_PAGES = 2_000
ROW_CHARACTERS = 10 * MB
JSON_ARRAY_BYTES = 100 * MB
WORKBOOK_BYTES = 500 * MB
# Unpacked. The larger FDA drug file, the NDC directory, is about 70 MB.
DRUG_FILE_BYTES = 500 * MB
TEXTS_A_REQUEST = 5_000
TERM_CHARACTERS = 1_000
# After each class has been replaced by its members.
DRUGS_A_QUESTION = 60
# A medication list or a formulary.
LIST_ENTRIES = 10_000
NOTE_CHARACTERS = 10_000
SIGN_IN_BYTES = 32_000
