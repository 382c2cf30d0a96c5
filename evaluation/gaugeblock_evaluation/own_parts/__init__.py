"""Tasks made of the user's own parts."""
