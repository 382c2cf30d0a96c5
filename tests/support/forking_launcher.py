"""Runs scripts side by side, each in a fork and a folder of its own, so that verifiers is imported once.

forking_launcher.py '{"folder": {"command": [script, ...], "variables": {...}}}'
"""

import json
import multiprocessing
import os
import runpy
import sys
from importlib.metadata import entry_points
from pathlib import Path


def run(folder, command, variables):
    Path(folder).mkdir()
    os.chdir(folder)
    os.environ.update(variables)
    sys.argv = command
    with Path("stdout").open("w") as stdout:
        os.dup2(stdout.fileno(), 1)
    runpy.run_path(command[0], run_name="__main__")


entry_points(group="console_scripts")["vf-eval"].load()
import gaugeblock_cad  # noqa: E402, F401 - brings in the rest of what the runs import

forks = [
    multiprocessing.get_context("fork").Process(target=run, args=[folder], kwargs=details)
    for folder, details in json.loads(sys.argv[1]).items()
]
for fork in forks:
    fork.start()
for fork in forks:
    fork.join()
sys.exit(any(fork.exitcode for fork in forks))
