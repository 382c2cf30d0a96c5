"""The round-trip scorer."""
