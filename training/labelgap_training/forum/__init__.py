"""The learning and the tables of Liu and Chen 2015."""
