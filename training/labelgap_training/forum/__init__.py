"""Reproduce Liu and Chen's 2015 study of patient forums: train its classifier, and make its tables."""
