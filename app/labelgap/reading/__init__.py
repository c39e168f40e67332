"""Text in, mentions out. No input or output happens here."""
