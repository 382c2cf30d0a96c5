"""Telling fins, which enclose nothing, from the surface of a body or cavity that has a gap."""

import numpy as np
from manifold3d import Manifold

from gaugeblock_workers.shape import seams, topology
from gaugeblock_workers.shape.meshes import Mesh, areas

_NEAR = 0.01  # of the whole part's diagonal: sheets this close may be the faces of one cracked surface
_FLAT = 1e-4  # of a sheet's own width


def are_harmless(sheets: Mesh, solid: Manifold) -> bool:
    """Whether `solid` is the whole part, though `sheets` bound none of it. They hold all of its vertices."""
    if not len(sheets.triangles):
        return True
    near = seams.welded(sheets, _NEAR * float(np.linalg.norm(sheets.size))).triangles
    labels = topology.groups(near[:, :2].ravel(), near[:, 1:].ravel(), len(sheets.vertices))[near[:, 0]]
    return all(_is_flat(sheet) or _is_rib(sheet, solid) for sheet in topology.split(sheets, labels))


def _is_flat(sheet: Mesh) -> bool:
    width, _, thickness = np.linalg.svd(sheet.vertices - sheet.vertices.mean(axis=0), compute_uv=False)
    return bool(thickness <= _FLAT * width)


def _is_rib(sheet: Mesh, solid: Manifold) -> bool:
    """A bent sheet within the material, too open to be a cavity's wall: all rim, and half a hull at most."""
    starts, ends, _ = seams.edges(sheet)
    rim = seams.rim(sheet)
    return bool(
        len(np.union1d(starts[rim], ends[rim])) == len(sheet.vertices)
        and 2 * areas(sheet.corners).sum() <= Manifold.hull_points(sheet.vertices).surface_area()
        and all(solid.winding_number(sheet.corners.mean(axis=1)))
    )
