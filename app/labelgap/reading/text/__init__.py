"""Plain text analysis that every stage shares: sentences, words, phrases and negation."""
