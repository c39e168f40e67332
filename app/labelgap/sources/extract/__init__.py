"""Takes the text out of HTML pages, PDFs and records of papers."""
