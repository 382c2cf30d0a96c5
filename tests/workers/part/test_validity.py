"""A crowded face is checked in pieces, and must get the verdict that the kernel gives it whole."""

import cadquery as cq
import pytest
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace

from gaugeblock_workers.geometry.validity import is_valid

HOLES = [(1, (4 * x, 4 * y, 0)) for x in range(9) for y in range(8)]


def perforated(*more):
    face = BRepBuilderAPI_MakeFace(cq.Workplane().rect(100, 100).val().wrapped)
    for radius, centre in [*HOLES, *more]:
        face.Add(cq.Wire.makeCircle(radius, centre, (0, 0, -1)).wrapped)
    return cq.Solid.extrudeLinear(cq.Face(face.Face()), cq.Vector(0, 0, 2))


@pytest.mark.parametrize(
    ("build", "valid"),
    [
        pytest.param(perforated, True, id="sound"),
        pytest.param(lambda: perforated((1, (1, 0, 0))), False, id="the last hole crosses the first"),
        pytest.param(lambda: perforated((0.5, (0, 0, 0))), False, id="the last hole is in the first"),
        pytest.param(lambda: perforated((1, (50, 0, 0))), False, id="a hole crosses the rim"),
        pytest.param(lambda: perforated((1, (70, 0, 0))), False, id="a hole is outside"),
        pytest.param(
            lambda: cq.Solid.makeSolid(cq.Shell.makeShell(perforated().Faces()[1:])), False, id="open"
        ),
    ],
)
def test_the_verdict_is_the_kernels(build, valid):
    part = build()
    assert (is_valid(part), part.isValid()) == (valid, valid)
