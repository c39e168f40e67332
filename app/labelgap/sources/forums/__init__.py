"""Splits a forum's pages into posts, and finds the links that lead to its other threads."""
