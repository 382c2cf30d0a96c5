"""The surface of each body that a scene can name."""

import numpy as np
from manifold3d import Manifold, OpType

from gaugeblock_workers.drawing.faceted import faceted
from gaugeblock_workers.drawing.scene import Body, Box, Cylinder, Drilled, PackedMesh, PackedModel, Triangles
from gaugeblock_workers.geometry.arrays import across, units
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.part.model import Model
from gaugeblock_workers.shape.meshes import Mesh

_SIDES = 96


def boundary_of(body: Body) -> Boundary:
    if isinstance(body, PackedModel):
        return Model.from_bytes(body.data).boundary
    if isinstance(body, Triangles):
        return faceted(np.array(body.vertices), np.array(body.triangles))
    mesh = Mesh.from_bytes(body.data) if isinstance(body, PackedMesh) else Mesh.of(_solid(body))
    return faceted(mesh.vertices, mesh.triangles)


def _solid(body: Box | Cylinder | Drilled) -> Manifold:
    if isinstance(body, Drilled):
        return Manifold.batch_boolean([_solid(body.box), *map(_solid, body.holes)], OpType.Subtract)
    # Stretched from a unit one, since manifold3d refuses to make one that has no size.
    if isinstance(body, Box):
        return Manifold.cube().transform(
            np.column_stack([np.diag(np.subtract(body.high, body.low)), body.low])
        )
    axis = np.array(body.end, float) - body.start
    frame = np.column_stack([*across(units(axis)) * body.diameter / 2, axis, body.start])
    return Manifold.cylinder(1, 1, 1, _SIDES).transform(frame)
