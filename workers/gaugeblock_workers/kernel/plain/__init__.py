"""Running plain programs one after another in one process.

The rule that keeps them apart: whatever a program can hold is immutable, or was made during its own run.
"""
