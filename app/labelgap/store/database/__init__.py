"""Connections, transactions and the two kinds of database."""
