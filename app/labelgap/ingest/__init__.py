"""Imports the user's documents, labels and vocabularies, crawls forums, and erases documents again."""
