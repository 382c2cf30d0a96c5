"""Comparing any part with a reference shape."""
