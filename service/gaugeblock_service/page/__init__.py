"""The page at `/`: a live view, each caller's recent answers, and a form to try a program."""
