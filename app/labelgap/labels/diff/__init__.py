"""Compare two labels by the effects that they state. Start at compare.py."""
