import shutil
import sys

import pytest

from tests.support.installs import UV, install, run
from tests.support.samples import ROOT


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """The working tree as a git repository, with a stray secret beside it."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("client", "workers", "evaluation", "service"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "all", cwd=folder
    )
    (folder / ".env").write_text("SECRET=1")
    run(*UV, "build", "-q", "--python", sys.executable, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def wheel(checkout):
    return next(checkout.glob("dist/*.whl")).as_uri()


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    """The scripts of an environment that has the service extra."""
    return install(tmp_path_factory.mktemp("venv"), f"gaugeblock[service] @ {wheel}")
