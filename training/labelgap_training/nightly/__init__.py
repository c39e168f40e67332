"""Retraining that nobody watches, and the gate that keeps a worse model out of service."""
