"""Export a drug's findings, one effect's assessment or one case as a file. Start at files.py."""
