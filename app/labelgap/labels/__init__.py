"""Find, parse and search a drug's label."""
