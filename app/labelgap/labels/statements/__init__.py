"""Read a label: which effects each sentence names, and as what. Start at reader.py."""
