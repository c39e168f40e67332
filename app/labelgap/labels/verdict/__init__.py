"""Whether a label covers an effect, and why."""
