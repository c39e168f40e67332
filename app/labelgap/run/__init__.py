"""One search from start to end: plan it, gather documents, read them and store the result."""
