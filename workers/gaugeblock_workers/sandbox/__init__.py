"""The jail.

`builder`, `program`, `inspector`, `policy` and `tuning` run on its far side and never import `gaugeblock`.
`jail`, `remote`, `meter` and `selftest` run in the slot and never import the kernel.
"""
