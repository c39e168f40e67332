"""The way out to the network: polite, capped and only to public addresses."""
