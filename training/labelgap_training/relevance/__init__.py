"""Label examples for the LAMSTAR network, fit it and measure it."""
