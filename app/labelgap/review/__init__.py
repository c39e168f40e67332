"""Reviewers' decisions and how they change a report; the watchlist, screening and exports."""
