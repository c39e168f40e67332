"""The `labelgap` command."""
