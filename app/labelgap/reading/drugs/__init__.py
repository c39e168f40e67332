"""Finding the names of drugs in running text."""
