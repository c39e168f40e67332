"""One parser for each format that labels come in. Each gives a `Draft`."""
