"""From the kernel's solids to their boundary."""

import contextlib
from typing import Any, NamedTuple

import cadquery as cq
import numpy as np
from manifold3d import Manifold
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepLib import BRepLib_ToolTriangulatedShape
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.GeomAbs import GeomAbs_SurfaceType
from OCP.IMeshTools import IMeshTools_Parameters
from OCP.TopAbs import TopAbs_Orientation as Orientation
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopLoc import TopLoc_Location

from gaugeblock_workers.geometry.arrays import Floats, Indices, lengths, units
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.meshes import Mesh, TooManyTriangles, areas, check_size
from gaugeblock_workers.shape.tessellation import attempts, bounding_faces, each, placed

MAX_TRIANGLES = 300_000
# Shares of the diagonal. A finer mesh would take too long, and the bulges make up for it.
FINEST_EDGES, _FINEST_INTERIORS = 4e-6, 1e-4
_LEAST_DEFLECTION = 1e-7  # mm: the mesher refuses less
_ANGLE, _COARSE_ANGLE, _MANY_FACES = 0.5, 1.0, 300
_COARSENING = 8
_SHORTEST_SIDE = 1e-6  # by default it is a tenth of the deflection, which loses a whisker


class Meshed(NamedTuple):
    boundary: Boundary
    volume: Mesh
    """Closed, with every point of the material counted once."""
    faces: list[Any]
    """The kernel's, as the boundary numbers them."""


class _Patch(NamedTuple):
    vertices: Floats
    normals: Floats
    triangles: Indices
    face: Any
    in_cavity: bool = False


def meshed(part: cq.Shape, fineness: float, interior: float | None = None) -> Meshed:
    """The deflection of edges and within faces, as shares of each solid's own diagonal. Raises NotBuilt."""
    deflections = np.array([fineness, interior or fineness])
    try:
        return _meshed(part, deflections)
    except TooManyTriangles:
        return _meshed(part, deflections * _COARSENING, _COARSE_ANGLE)


def diagonal(shape: Any) -> float:
    BRepBndLib.AddOptimal_s(shape, box := Bnd_Box(), False, False)
    return 0.0 if box.IsVoid() else float(box.SquareExtent() ** 0.5)


def _meshed(part: cq.Shape, deflections: Floats, angle: float = _ANGLE) -> Meshed:
    BRepTools.Clean_s(part.wrapped)
    if sum(1 for _ in bounding_faces(part.wrapped)) > _MANY_FACES:
        angle = _COARSE_ANGLE
    patches, pieces = list[_Patch](), list[Manifold]()
    for solid in each(part.wrapped, Kind.TopAbs_SOLID):
        if any(bounding_faces(solid)):
            spare = MAX_TRIANGLES - sum(len(patch.triangles) for patch in patches)
            own, piece = _solid(solid, deflections, angle, spare)
            patches += own
            pieces.append(piece)
    if not pieces:
        raise NotBuilt("no_solid", "the part holds no solid")
    whole = Mesh.of(solids.union(pieces))
    return _joined(patches, whole)


def _solid(solid: Any, deflections: Floats, angle: float, spare: int) -> tuple[list[_Patch], Manifold]:
    size = diagonal(solid)
    for version, sag, algorithm in attempts(solid):
        parameters = IMeshTools_Parameters()
        wanted = sag * size * np.maximum(deflections, (FINEST_EDGES, _FINEST_INTERIORS))
        parameters.Deflection, parameters.DeflectionInterior = wanted.clip(min=_LEAST_DEFLECTION).tolist()
        parameters.Angle, parameters.MeshAlgo = sag**0.5 * angle, algorithm
        parameters.MinSize = max(_SHORTEST_SIDE * size, _LEAST_DEFLECTION)
        BRepMesh_IncrementalMesh(version, parameters)
        shells = [list(bounding_faces(shell)) for shell in each(version, Kind.TopAbs_SHELL)]
        meshes = (BRep_Tool.Triangulation_s(face, TopLoc_Location()) for shell in shells for face in shell)
        check_size(MAX_TRIANGLES - spare + sum(mesh.NbTriangles() for mesh in meshes if mesh), MAX_TRIANGLES)
        with contextlib.suppress(solids.NotClosed):
            return _closed([list(filter(None, map(_patch, shell))) for shell in shells if shell])
    raise solids.NotClosed


def _closed(shells: list[list[_Patch]]) -> tuple[list[_Patch], Manifold]:
    if not all(shells):
        raise solids.NotClosed
    closed = [solids.close(Mesh(*_concatenated(shell))) for shell in shells]
    volumes = [shell.volume() for shell in closed]
    outward = max(volumes, key=abs) > 0  # the largest shell says which way is out
    patches = [
        _Patch(
            patch.vertices,
            patch.normals if outward else -patch.normals,
            patch.triangles if outward else patch.triangles[:, ::-1],
            patch.face,
            in_cavity=(volume > 0) != outward,
        )
        for shell, volume in zip(shells, volumes, strict=True)
        for patch in shell
    ]
    return patches, solids.material(closed)


def _patch(face: Any) -> _Patch | None:
    """A face too thin to be meshed leaves a gap, which either closes or is reported."""
    mesh = BRep_Tool.Triangulation_s(face, place := TopLoc_Location())
    if mesh is None or not mesh.NbTriangles():
        return None
    node, triangle, numbers = mesh.Node, mesh.Triangle, range(1, mesh.NbNodes() + 1)
    vertices = np.array([node(number).Coord() for number in numbers])
    if not place.IsIdentity():
        vertices = placed(vertices, place.Transformation())
    triangles = np.array([triangle(number + 1).Get() for number in range(mesh.NbTriangles())]) - 1
    if (surface := BRepAdaptor_Surface(face, False)).GetType() == GeomAbs_SurfaceType.GeomAbs_Plane:
        frame = surface.Plane().Position()  # already in its place
        normals = np.tile(frame.XDirection().Crossed(frame.YDirection()).Coord(), (len(vertices), 1))
    elif surface.GetType() == GeomAbs_SurfaceType.GeomAbs_Cylinder:
        frame = surface.Cylinder().Position()
        spokes, axis = vertices - frame.Location().Coord(), np.array(frame.Direction().Coord())
        normals = units(spokes - np.outer(spokes @ axis, axis)) * (1 if frame.Direct() else -1)
    else:
        BRepLib_ToolTriangulatedShape.ComputeNormals_s(face, mesh)
        normals = np.array([mesh.Normal(number).Coord() for number in numbers])
        if not place.IsIdentity():
            normals = units(placed(normals, move := place.Transformation()) - placed(np.zeros((1, 3)), move))
    if face.Orientation() == Orientation.TopAbs_REVERSED:
        return _Patch(vertices, -normals, triangles[:, ::-1], face)
    return _Patch(vertices, normals, triangles, face)


def _concatenated(patches: list[_Patch]) -> tuple[Floats, Any]:
    starts = np.cumsum([0, *(len(patch.vertices) for patch in patches)])
    triangles = [patch.triangles + start for patch, start in zip(patches, starts, strict=False)]
    return np.concatenate([patch.vertices for patch in patches]), np.concatenate(triangles)


def _joined(patches: list[_Patch], whole: Mesh) -> Meshed:
    """Without the triangles of no area that the mesher leaves at poles, nor faces that have only those."""
    vertices, triangles = _concatenated(patches)
    owners = np.repeat(np.arange(len(patches)), [len(patch.triangles) for patch in patches])
    corners = vertices[triangles]
    real = areas(corners) > 1e-12 * lengths(corners - corners[:, :1]).max(axis=1) ** 2
    kept, faces = np.unique(owners[real], return_inverse=True)
    normals = np.concatenate([patch.normals for patch in patches])
    in_cavity = np.array([patches[number].in_cavity for number in kept])
    boundary = Boundary(vertices, normals, triangles[real], faces, in_cavity)
    return Meshed(boundary, whole, [patches[number].face for number in kept])
