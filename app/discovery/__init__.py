"""One run: search, read, tally and rank."""
