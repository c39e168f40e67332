"""Where labels come from: the online services, and the user's files."""
