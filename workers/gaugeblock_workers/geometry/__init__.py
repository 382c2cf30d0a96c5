"""A part's boundary face by face, and distances to it. Runs in inspectors."""
