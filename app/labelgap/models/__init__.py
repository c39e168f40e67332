"""Shipped model files and their loaders."""
