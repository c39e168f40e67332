"""Gets documents and reference data from searches, web pages, forums and files."""
