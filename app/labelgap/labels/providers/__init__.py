"""Where labels come from: the services listed in online.py, and the user's files."""
