"""Taking the text out of pages, PDFs and records of papers."""
