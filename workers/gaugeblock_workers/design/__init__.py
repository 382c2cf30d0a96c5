"""The `design` kind: measuring a part for what its requirements ask."""
