"""Builds the tagger that finds effects, their roles and their drugs. docs/models.md has its model card."""
