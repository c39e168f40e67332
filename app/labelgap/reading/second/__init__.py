"""The second reader: a larger, slower network that decides which of the first reader's candidates count."""
