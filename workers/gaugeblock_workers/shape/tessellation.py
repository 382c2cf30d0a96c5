"""From the kernel's faces to closed meshes."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any, TypeAlias

import cadquery as cq
import numpy as np
from manifold3d import Manifold
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.GeomAbs import GeomAbs_SurfaceType
from OCP.IMeshTools import IMeshTools_MeshAlgoType, IMeshTools_Parameters
from OCP.ShapeFix import ShapeFix_Shape
from OCP.TopAbs import TopAbs_Orientation as Orientation
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.meshes import MAX_BREP_TRIANGLES, Mesh, Points, areas, check_size
from gaugeblock_workers.shape.remakes import remakes

_ANGLE = 0.3
_FAST = IMeshTools_MeshAlgoType.IMeshTools_MeshAlgoType_Delabella
_CAREFUL = IMeshTools_MeshAlgoType.IMeshTools_MeshAlgoType_Watson
_DOUBLY_CURVED = (GeomAbs_SurfaceType.GeomAbs_Sphere, GeomAbs_SurfaceType.GeomAbs_Torus)
# The other two orientations mark faces that float in or beside a solid, and bound nothing.
_BOUNDING = (Orientation.TopAbs_FORWARD, Orientation.TopAbs_REVERSED)

Attempt: TypeAlias = tuple[TopoDS_Shape, float, Any]
"""A version of a solid, a share of the usual sag, and a meshing algorithm."""


class Tessellator:
    """One pass over one part. `sag` scales how far a triangle may lie from its surface."""

    def __init__(self, part: cq.Shape, sag: float = 1, *, may_remake: bool = True) -> None:
        self.triangles = 0
        self.blur = 0.0
        """The volume that may lie between the triangles and their surfaces."""
        self.remade = False
        """Whether a solid would not close as it was described."""
        self._part, self._sag, self._may_remake = part.wrapped, sag, may_remake
        BRepTools.Clean_s(self._part)

    def solids(self) -> list[Manifold]:
        """Each is meshed to its own size, so that a far speck cannot coarsen the rest."""
        return [
            self._solid(solid) for solid in each(self._part, Kind.TopAbs_SOLID) if any(bounding_faces(solid))
        ]

    def surface(self) -> Mesh:
        """Every face, whether or not it is in a solid."""
        deflection = _mesh(self._part, self._sag, _CAREFUL) if any(bounding_faces(self._part)) else 0
        return self._read(self._part, deflection)

    def _solid(self, solid: TopoDS_Shape) -> Manifold:
        before = self.triangles, self.blur
        for version, sag, algorithm in self._attempts(solid):
            self.triangles, self.blur = before
            deflection = _mesh(version, sag * self._sag, algorithm)
            shells = (shell for shell in each(version, Kind.TopAbs_SHELL) if any(bounding_faces(shell)))
            with contextlib.suppress(solids.NotClosed):
                return solids.material([solids.close(self._read(shell, deflection)) for shell in shells])
        raise solids.NotClosed

    def _attempts(self, solid: TopoDS_Shape) -> Iterator[Attempt]:
        yield from _as_described(solid)
        if self._may_remake:
            self.remade = True
            yield from _remade(solid)

    def _read(self, shape: TopoDS_Shape, deflection: float) -> Mesh:
        vertices, triangles, sags = [np.empty((0, 3))], [np.empty((0, 3), np.uint32)], [np.empty(0)]
        count = 0
        for face in bounding_faces(shape):
            # A face too thin to be meshed leaves a gap, which either closes or is reported.
            if (patch := BRep_Tool.Triangulation_s(face, place := TopLoc_Location())) is None:
                continue
            self.triangles += patch.NbTriangles()
            check_size(self.triangles, MAX_BREP_TRIANGLES)
            node, triangle = patch.Node, patch.Triangle
            points = np.array([node(n + 1).Coord() for n in range(patch.NbNodes())]).reshape(-1, 3)
            corners = np.array([triangle(n + 1).Get() for n in range(patch.NbTriangles())], np.uint32)
            corners = corners.reshape(-1, 3) + count - 1
            vertices.append(points if place.IsIdentity() else placed(points, place.Transformation()))
            triangles.append(corners[:, ::-1] if face.Orientation() == _BOUNDING[1] else corners)
            sags.append(np.full(len(corners), min(_typical_sag(face, patch), deflection)))
            count += len(points)
        mesh = Mesh(np.concatenate(vertices), np.concatenate(triangles))
        self.blur += float(areas(mesh.corners) @ np.concatenate(sags))
        return mesh


def attempts(solid: TopoDS_Shape) -> Iterator[Attempt]:
    """The mesher leaves a gap in some solids, but in a valid one seldom under every setting."""
    return itertools.chain(_as_described(solid), _remade(solid))


def _as_described(solid: TopoDS_Shape) -> Iterator[Attempt]:
    yield solid, 1, _FAST
    yield (original := cq.Shape.cast(solid)).copy().wrapped, 1, _CAREFUL
    if original.isValid():
        for sag in (0.8, 0.5, 0.3):
            yield original.copy().wrapped, sag, _CAREFUL
        (repair := ShapeFix_Shape(original.copy().wrapped)).Perform()
        yield repair.Shape(), 1, _CAREFUL


def _remade(solid: TopoDS_Shape) -> Iterator[Attempt]:
    if (original := cq.Shape.cast(solid)).isValid():
        yield from ((remake.wrapped, 1, _CAREFUL) for remake in remakes(original))


def _mesh(shape: TopoDS_Shape, sag: float, algorithm: Any) -> float:
    """Returns the deflection that it asked for."""
    BRepBndLib.AddOptimal_s(shape, box := Bnd_Box(), False, False)
    parameters = IMeshTools_Parameters()
    parameters.Deflection = sag * solids.DEFLECTION * box.SquareExtent() ** 0.5
    parameters.Angle = sag**0.5 * _ANGLE  # an arc's sag grows with the square of its angle
    parameters.MeshAlgo = algorithm
    BRepMesh_IncrementalMesh(shape, parameters)
    return float(parameters.Deflection)


def _typical_sag(face: Any, patch: Any) -> float:
    """Only the greatest is known. On a cylinder every triangle has it, but on a sphere or torus few do."""
    doubly_curved = BRepAdaptor_Surface(face, False).GetType() in _DOUBLY_CURVED
    return float(patch.Deflection()) * (0.4 if doubly_curved else 1)


def placed(points: Points, placement: Any) -> Points:
    matrix = np.array([[placement.Value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)])
    placed: Points = points @ matrix[:, :3].T + matrix[:, 3]
    return placed


def bounding_faces(shape: TopoDS_Shape) -> Iterator[Any]:
    return (TopoDS.Face(face) for face in each(shape, Kind.TopAbs_FACE) if face.Orientation() in _BOUNDING)


def each(shape: TopoDS_Shape, kind: Any) -> Iterator[TopoDS_Shape]:
    explorer = TopExp_Explorer(shape, kind)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()
