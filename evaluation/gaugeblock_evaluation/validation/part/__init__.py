"""The proof of the `part` kind: variants whose truth follows from their parameters, run as text."""
