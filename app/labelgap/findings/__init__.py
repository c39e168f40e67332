"""From what was read to a ranked report: count independent reports, score them and sort them."""
