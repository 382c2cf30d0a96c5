"""Drawings of built answers. A judge uses `scene` and `drafting`, and the rest runs in inspectors."""
