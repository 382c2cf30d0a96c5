"""Comparing a part with its reference, feature by feature."""
