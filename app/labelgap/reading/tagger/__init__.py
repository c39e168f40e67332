"""The first reader: a small, fast network that marks drugs and effects."""
