"""Isolation, and nothing else. What runs inside it is named by whoever starts a jail.

`builder` and `policy` run on its far side and never import `gaugeblock`.
`jail`, `remote`, `meter` and `selftest` run in the slot.
"""
