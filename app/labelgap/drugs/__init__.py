"""Turn a drug's name into its ingredients. Start at catalog.py."""
