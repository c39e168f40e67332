"""The places that documents come from."""
