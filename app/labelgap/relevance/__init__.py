"""Whether a document reports a side effect of a drug at all, and which of its passages says most."""
