"""The `final` rules: the program that a reply ends on, found from its text alone.

Replies are hostile, and are read in the front door. So every step takes linear time, and none parses Python.
"""
