"""A drug's FDA label: get it (providers), parse it (formats), read it (statements), judge it (verdict)."""
