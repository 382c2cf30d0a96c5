"""The kernel's check of a part, in a time that grows with the part and not with its square."""

from collections.abc import Iterator
from typing import Any

import cadquery as cq
import numpy as np
from OCP.Bnd import Bnd_Box2d
from OCP.BRep import BRep_Builder
from OCP.BRepCheck import BRepCheck_Analyzer, BRepCheck_Shell, BRepCheck_Solid, BRepCheck_Status
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_Orientation as Orientation
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopoDS import TopoDS, TopoDS_Iterator

from gaugeblock_workers.shape.tessellation import each
from gaugeblock_workers.shape.topology import linked

_CROWDED, _AT_A_TIME = 60, 24
_SOUND = BRepCheck_Status.BRepCheck_NoError


def is_valid(part: cq.Shape) -> bool:
    """The kernel compares every loop of a face with every other, so a crowded face is checked in pieces."""
    faces = list(each(part.wrapped, Kind.TopAbs_FACE))
    if all(face.NbChildren() <= _CROWDED for face in faces):
        return bool(part.isValid())
    shells = (BRepCheck_Shell(TopoDS.Shell(shell)) for shell in each(part.wrapped, Kind.TopAbs_SHELL))
    solids = (BRepCheck_Solid(TopoDS.Solid(solid)) for solid in each(part.wrapped, Kind.TopAbs_SOLID))
    return (
        all(BRepCheck_Analyzer(piece).IsValid() for face in faces for piece in _pieces(TopoDS.Face(face)))
        and all(shell.Closed() == _SOUND and shell.Orientation() == _SOUND for shell in shells)
        and all(status == _SOUND for solid in solids for status in solid.Status())
    )


def _pieces(face: Any) -> Iterator[Any]:
    """Each has the outer loop and a few inner ones. Loops that could touch or nest stay together."""
    if face.NbChildren() <= _CROWDED:
        yield face
        return
    face = TopoDS.Face(face.Oriented(Orientation.TopAbs_FORWARD))
    outer = BRepTools.OuterWire_s(face)
    inner = [child for child in _children(face) if not child.IsSame(outer)]
    if len(inner) != face.NbChildren() - 1 or any(loop.ShapeType() != Kind.TopAbs_WIRE for loop in inner):
        yield face
        return
    low, high = np.array([_bounds(face, loop) for loop in inner]).reshape(-1, 2, 2).swapaxes(0, 1)
    reaches = (low[:, None] <= high).all(axis=2)
    clusters = linked(np.argwhere(reaches & reaches.T), len(inner)) // _AT_A_TIME
    for cluster in np.unique(clusters):
        piece = face.EmptyCopied()
        for loop in (outer, *(inner[number] for number in np.flatnonzero(clusters == cluster))):
            BRep_Builder().Add(piece, loop)
        yield piece


def _children(shape: Any) -> Iterator[Any]:
    children = TopoDS_Iterator(shape)
    while children.More():
        yield children.Value()
        children.Next()


def _bounds(face: Any, loop: Any) -> Any:
    BRepTools.AddUVBounds_s(face, TopoDS.Wire(loop), box := Bnd_Box2d())
    box.Enlarge(1e-6)
    return box.Get()
