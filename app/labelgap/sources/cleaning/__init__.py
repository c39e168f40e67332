"""Making outside text, names, dates and addresses fit to store."""
