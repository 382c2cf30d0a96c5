"""A reference's faces joined into surfaces, and which surfaces meet."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopTools import TopTools_IndexedMapOfShape

from gaugeblock_workers.geometry.arrays import Floats, dots
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.forms import Form, form_of
from gaugeblock_workers.part import sections
from gaugeblock_workers.part.model import Surface
from gaugeblock_workers.shape.tessellation import each
from gaugeblock_workers.shape.topology import linked

_SAME = 1e-6  # of the diagonal


class Side(NamedTuple):
    """One of the two that an edge lies between."""

    owner: int
    inner: bool
    """Whether the edge is on a loop inside the face, as the rim of a hole is."""


class Surfaces:
    def __init__(self, boundary: Boundary, faces: list[Any], size: float) -> None:
        self.boundary, self.size = boundary, size
        forms, meetings = [form_of(face, _SAME * size) for face in faces], set(_meetings(faces))
        pairs = {(a.owner, b.owner) for a, b in meetings}
        split = [(a, b) for a, b in pairs if forms[a].same_as(forms[b], _SAME * size)]
        self.of_face = linked(split, len(faces)).astype(np.int64)
        joined = (
            tuple(Side(int(self.of_face[side.owner]), side.inner) for side in pair) for pair in meetings
        )
        self.meetings = sorted({(a, b) for a, b in joined if a.owner != b.owner})

        owners = self.of_face[boundary.faces]
        self._triangles = np.split(np.argsort(owners, kind="stable"), np.bincount(owners).cumsum()[:-1])
        firsts = np.unique(self.of_face, return_index=True)[1]
        self.all = [self._surface(number, forms[face]) for number, face in enumerate(firsts)]

    def corners(self, numbers: list[int]) -> tuple[Floats, Floats]:
        """The points and normals at the corners of these surfaces' triangles."""
        triangles = np.concatenate([self._triangles[number] for number in numbers])
        boundary = self.boundary
        return boundary.corners[triangles].reshape(-1, 3), boundary.corner_normals[triangles].reshape(-1, 3)

    def area(self, number: int) -> float:
        return float(self.boundary.areas[self._triangles[number]].sum())

    def is_concave(self, numbers: list[int]) -> bool:
        """Whether they face their own middle."""
        triangles = np.concatenate([self._triangles[number] for number in numbers])
        middles, areas = self.boundary.corners[triangles].mean(axis=1), self.boundary.areas[triangles]
        offsets = middles - np.average(middles, axis=0, weights=areas)
        return bool(dots(offsets, self.boundary.directions[triangles]) @ areas < 0)

    def _surface(self, number: int, form: Form) -> Surface:
        points, normals = self.corners([number])
        axis = normals[0] if form.name == "plane" else form.axis * np.sign(max(form.axis, key=abs))
        described = form.name, form.origin.tolist(), axis.tolist(), form.radius
        if form.name not in ("cylinder", "torus"):
            return Surface(*described)
        return Surface(
            *described, sections.turn(sections.in_section(Surface(*described), points, normals)[1])
        )


def _meetings(faces: list[Any]) -> Iterator[tuple[Side, Side]]:
    numbers, sides = TopTools_IndexedMapOfShape(), defaultdict(list)
    for owner, face in enumerate(faces):
        wires = list(each(face, Kind.TopAbs_WIRE))
        outer = BRepTools.OuterWire_s(face) if len(wires) > 1 else None
        for wire in wires:
            side = Side(owner, outer is not None and not wire.IsSame(outer))
            for edge in each(wire, Kind.TopAbs_EDGE):
                sides[numbers.Add(edge)].append(side)
    return ((both[0], both[1]) for both in sides.values() if len(both) == 2 and both[0] != both[1])
