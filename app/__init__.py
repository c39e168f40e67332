"""The labelgap service."""
