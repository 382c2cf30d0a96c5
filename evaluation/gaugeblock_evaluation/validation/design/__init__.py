"""The proof of the `design` kind. Each case's truth is arithmetic on the numbers that built it."""
