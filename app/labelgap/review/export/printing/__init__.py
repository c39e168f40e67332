"""A document for people to read is composed once, as a `Printable`, and then written as HTML or as Word."""
