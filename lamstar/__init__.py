"""The LAMSTAR network."""
