"""From files of answers to rankings and reports."""
