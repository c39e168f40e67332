"""Types, settings, errors and small helpers that the rest of labelgap shares."""
