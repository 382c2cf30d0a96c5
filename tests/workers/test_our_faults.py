"""When the service's own measuring breaks, nothing is paid 0 for it."""

import os

import pytest

from tests.support.processes import GAUGEBLOCK, Process, Server, eventually
from tests.support.samples import cad
from tests.support.shapes import CUBE_STEP, HALF, shape

# Loaded by every Python that the server starts. The method raises in a fork for as long as a file exists.
BREAKER = """
import os, pkgutil, sys

def break_it():
    if "cadquery" not in sys.modules:
        return
    owner = pkgutil.resolve_name({owner!r})
    sound = getattr(owner, {method!r})

    def method(*arguments, **options):
        if os.path.exists({switch!r}):
            raise RuntimeError("this library is broken")
        return sound(*arguments, **options)

    setattr(owner, {method!r}, method)

os.register_at_fork(after_in_child=break_it)
"""
MESHES, BREPS = ("manifold3d:Manifold", "bounding_box"), ("cadquery:Shape", "importBrep")
EXPORTS = "OCP.BRepTools:BRepTools", "Write_s"
STEP = {"step": CUBE_STEP.read_text()}


def breakable(folder, owner, method):
    code = BREAKER.format(owner=owner, method=method, switch=str(folder / "broken"))
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


@pytest.mark.parametrize(
    ("library", "submission", "reward"),
    [
        pytest.param(BREPS, shape(HALF, STEP), 0.5, id="measuring an answer"),
        pytest.param(MESHES, shape(HALF, STEP), 0.5, id="preparing a reference", marks=pytest.mark.full),
        pytest.param(EXPORTS, cad(), 1, id="exporting a part", marks=pytest.mark.full),
        pytest.param(BREPS, cad(), 1, id="measuring a plate", marks=pytest.mark.full),
    ],
)
def test_a_library_that_breaks_is_an_outage_and_leaves_no_verdict(tmp_path, library, submission, reward):
    with Server(env=breakable(tmp_path, *library), slots=1).wait_for() as server:
        (tmp_path / "broken").touch()
        [result] = server.batch([submission])
        assert (result["status"], result["reward"]) == ("unavailable", None)
        (tmp_path / "broken").unlink()
        eventually(lambda: server.info()["ready"])
        assert server.score(submission)["reward"] == reward


def test_a_service_whose_shapes_are_broken_does_not_start(tmp_path):
    (tmp_path / "broken").touch()
    with Process([*GAUGEBLOCK, "serve", "--slots=1", "--port=0"], breakable(tmp_path, *MESHES)) as server:
        assert server.popen.wait(120) == 1
        assert "known shape answers: " in server.log
        assert "this library is broken" in server.log
