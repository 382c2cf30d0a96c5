"""Finding thin walls: short chords through the material that are square to the surface at both ends."""
