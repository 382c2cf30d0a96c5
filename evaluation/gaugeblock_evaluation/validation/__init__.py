"""Proving the plate scorer: parts with one known change each, and what each should score."""
