"""Drug names and their ingredients."""
