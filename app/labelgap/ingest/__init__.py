"""Getting the user's own material into the store, and erasing it again."""
