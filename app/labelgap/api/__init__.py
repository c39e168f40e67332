"""What labelgap does for its callers. Python programs, the commands and the routes all come through here."""
