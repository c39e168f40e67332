"""Answer a question about one effect and one or more drugs, or compare a class. Start at asker.py."""
