"""Installing the distribution as a user would."""

import subprocess
import sys

from tests.support.samples import ROOT

UV = (sys.executable, "-m", "uv")


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(folder, requirement):
    run(*UV, "venv", "-q", "--python", sys.executable, folder)
    return add(folder, requirement)


def add(folder, *arguments):
    run(*UV, "pip", "install", "-q", "--python", folder, "-c", ROOT / "constraints.txt", *arguments)
    return folder / "bin"
