"""Builds the tagger that finds effects, their roles and their drugs. docs/reader.md has its model card."""
