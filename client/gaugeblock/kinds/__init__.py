"""A package for each kind of reward. `base` says what one provides, and `registry` lists them."""
