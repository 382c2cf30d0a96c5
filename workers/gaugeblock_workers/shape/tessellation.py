"""From the kernel's shapes to closed meshes."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import cadquery as cq
import numpy as np
from manifold3d import Manifold
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.ShapeFix import ShapeFix_Shape
from OCP.TopAbs import TopAbs_Orientation as Orientation
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.meshes import Mesh, check_size

_ANGLE = 0.3
_MOST_FUSED_SOLIDS, _MOST_FUSED_FACES = 32, 500
# The other two orientations mark faces that float in or beside a solid, and bound nothing.
_BOUNDING = (Orientation.TopAbs_FORWARD, Orientation.TopAbs_REVERSED)


def filled(part: cq.Shape, most_triangles: int) -> Manifold:
    """The space that a part's solids fill. Loose faces, edges and points fill none."""
    if not (pieces := _Tessellator(most_triangles).solids(part.wrapped)):
        raise NotBuilt("no_solid", "the part holds no solid")
    whole = solids.union(pieces)
    # Meshes of curved faces that touch leave slivers between them, which would count as through holes.
    if len(pieces) <= _MOST_FUSED_SOLIDS and _any_touch(pieces) and len(part.Faces()) <= _MOST_FUSED_FACES:
        with contextlib.suppress(Exception):
            first, *others = part.copy().Solids()
            fused = solids.union(_Tessellator(most_triangles).solids(first.fuse(*others).wrapped))
            if math.isclose(fused.volume(), whole.volume(), rel_tol=0.005):  # the kernel can fail silently
                whole = fused
    check_size(whole.num_tri(), most_triangles)
    return whole


def surface(part: cq.Shape, most_triangles: int) -> Mesh:
    """Every face, whether or not it is in a solid."""
    if part.Faces():
        _mesh(part.wrapped)
    return _Tessellator(most_triangles).read(part.wrapped)


class _Tessellator:
    """For one part, whose triangles it counts."""

    def __init__(self, most_triangles: int) -> None:
        self._triangles, self._most_triangles = 0, most_triangles

    def solids(self, part: TopoDS_Shape) -> list[Manifold]:
        """Each is meshed to its own size, so that a far speck cannot coarsen the rest."""
        return [self._solid(solid) for solid in _each(part, Kind.TopAbs_SOLID) if any(_faces(solid))]

    def _solid(self, solid: TopoDS_Shape) -> Manifold:
        counted = self._triangles
        for version, coarseness in _attempts(solid):
            self._triangles = counted
            _mesh(version, coarseness)
            shells = [self.read(shell) for shell in _each(version, Kind.TopAbs_SHELL) if any(_faces(shell))]
            with contextlib.suppress(solids.NotClosed):
                return solids.material([solids.close(shell) for shell in shells])
        raise solids.NotClosed

    def read(self, shape: TopoDS_Shape) -> Mesh:
        vertices, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.uint32)], 0
        for face in _faces(shape):
            # A face too thin to be meshed leaves a gap, which either closes or is reported.
            if (patch := BRep_Tool.Triangulation_s(face, place := TopLoc_Location())) is None:
                continue
            self._triangles += patch.NbTriangles()
            check_size(self._triangles, self._most_triangles)
            node, triangle = patch.Node, patch.Triangle
            points = np.array([node(n + 1).Coord() for n in range(patch.NbNodes())]).reshape(-1, 3)
            corners = np.array([triangle(n + 1).Get() for n in range(patch.NbTriangles())], np.uint32)
            corners = corners.reshape(-1, 3) + count - 1
            vertices.append(points if place.IsIdentity() else _placed(points, place.Transformation()))
            triangles.append(corners[:, ::-1] if face.Orientation() == _BOUNDING[1] else corners)
            count += len(points)
        return Mesh(np.concatenate(vertices), np.concatenate(triangles))


def _attempts(solid: TopoDS_Shape) -> Iterator[tuple[TopoDS_Shape, float]]:
    """The mesher leaves a gap in some valid solids, but seldom under every setting."""
    yield solid, 1
    if (original := cq.Shape.cast(solid)).isValid():
        for coarseness in (0.8, 0.6, 0.4):
            yield original.copy().wrapped, coarseness
        (repair := ShapeFix_Shape(original.copy().wrapped)).Perform()
        yield repair.Shape(), 1


def _any_touch(pieces: list[Manifold]) -> bool:
    low, high = np.reshape([piece.bounding_box() for piece in pieces], (-1, 2, 3)).swapaxes(0, 1)
    reaches = (low[:, None] <= high + solids.DEFLECTION * (high - low).max()).all(axis=2)
    return bool((reaches & reaches.T).sum() > len(pieces))


def _mesh(shape: TopoDS_Shape, coarseness: float = 1) -> None:
    BRepBndLib.AddOptimal_s(shape, box := Bnd_Box(), False, False)
    deflection = solids.DEFLECTION * box.SquareExtent() ** 0.5
    BRepMesh_IncrementalMesh(shape, coarseness * deflection, False, coarseness * _ANGLE, False)


def _placed(points: Any, placement: Any) -> Any:
    matrix = np.array([[placement.Value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)])
    return points @ matrix[:, :3].T + matrix[:, 3]


def _faces(shape: TopoDS_Shape) -> Iterator[Any]:
    return (TopoDS.Face(face) for face in _each(shape, Kind.TopAbs_FACE) if face.Orientation() in _BOUNDING)


def _each(shape: TopoDS_Shape, kind: Any) -> Iterator[TopoDS_Shape]:
    explorer = TopExp_Explorer(shape, kind)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()
