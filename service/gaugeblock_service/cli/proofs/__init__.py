"""A module for each kind that `validate` can prove: how its suite is chosen, run and printed."""
