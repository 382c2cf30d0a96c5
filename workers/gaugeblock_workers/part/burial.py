"""Faces that lie inside the material, where solids overlap and the kernel could not fuse them."""

from dataclasses import replace

import numpy as np

from gaugeblock_workers.geometry.arrays import lengths
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.shape.meshes import Mesh, areas

_ROUNDING = 1e-6
# Not a half, which symmetric overlaps would meet exactly.
_MOSTLY = 0.6


def with_buried_faces_sealed(boundary: Boundary, volume: Mesh) -> Boundary:
    """They count as a cavity's do, or a bore that another solid fills would be paid for."""
    if boundary.areas.sum() <= (1 + _ROUNDING) * areas(volume.corners).sum():
        return boundary
    triangles = volume.triangles.astype(np.int64)
    flat, owners = np.zeros_like(volume.vertices), np.zeros(len(triangles), np.int64)
    middles = boundary.corners.mean(axis=1)
    found = Finder(Boundary(volume.vertices, flat, triangles, owners, np.zeros(1, bool))).nearest(middles)
    buried = found.distances > _ROUNDING * lengths(np.abs(boundary.corners).max(axis=1))
    shares = np.bincount(boundary.faces, boundary.areas * buried) / boundary.face_areas
    return replace(boundary, in_cavity=boundary.in_cavity | (shares > _MOSTLY))
