"""A part's faces, joined wherever they are pieces of one surface."""

from typing import Any, NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Indices, cross, lengths
from gaugeblock_workers.geometry.edges import Edges
from gaugeblock_workers.geometry.fitting import fitted
from gaugeblock_workers.geometry.forms import Form, stored_form
from gaugeblock_workers.shape.topology import linked

SAME = 2e-5  # of the diagonal
_SMOOTH = 0.5  # degrees


class Surface(NamedTuple):
    form: Form
    triangles: Indices


def surfaces_of(edges: Edges, faces: list[Any], size: float) -> list[Surface]:
    boundary, within = edges.boundary, SAME * size

    def form(face: Any, triangles: Indices) -> Form:
        if stored := stored_form(face):
            return stored
        _, first = np.unique(boundary.triangles[triangles], return_index=True)
        points, normals = (
            each[triangles].reshape(-1, 3)[first] for each in (boundary.corners, boundary.corner_normals)
        )
        return fitted(points, normals, within)

    forms = [form(*each) for each in zip(faces, members(boundary.faces), strict=True)]
    sides = edges.between_faces
    smooth = sides[np.abs(edges.bends(sides)) < _SMOOTH]
    meetings = np.unique(boundary.faces[smooth // 3] << 32 | boundary.faces[edges.across[smooth] // 3])
    pairs = [
        pair
        for pair in (divmod(int(each), 1 << 32) for each in meetings)
        if _alike(forms[pair[0]], forms[pair[1]], within)
    ]
    of_face = linked(pairs, len(faces))
    return [Surface(forms[boundary.faces[each[0]]], each) for each in members(of_face[boundary.faces])]


def members(labels: Indices) -> list[Indices]:
    """For each label from 0 up, where it occurs."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def _alike(one: Form, other: Form, within: float) -> bool:
    """For faces that meet smoothly. Two such planes, cones or free forms are always one surface."""
    if one.name != other.name or abs(one.radius - other.radius) > within:
        return False
    apart = other.origin - one.origin
    gap = lengths(cross(apart, one.axis) if one.name == "cylinder" else apart)
    parallel = one.name == "sphere" or lengths(cross(one.axis, other.axis)) < 1e-3
    return one.name in ("plane", "cone", "freeform") or bool(parallel and gap <= 10 * within)
