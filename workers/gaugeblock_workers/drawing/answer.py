"""From the BREP that a program made to its lines in each view. Its inspector sees no reference."""

import contextlib
from typing import Any

import cadquery as cq
import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepLib import BRepLib
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.gp import gp_Ax2, gp_Dir, gp_Mat, gp_Pnt, gp_Quaternion, gp_Trsf
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_PolyAlgo, HLRBRep_PolyHLRToShape
from OCP.ShapeUpgrade import ShapeUpgrade_RemoveLocations
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

from gaugeblock_workers.drawing.faceted import faceted
from gaugeblock_workers.drawing.scene import Pose
from gaugeblock_workers.drawing.transfer import unpacked
from gaugeblock_workers.drawing.views import VIEWS, Lines, Projected, View
from gaugeblock_workers.geometry import material
from gaugeblock_workers.geometry.arrays import Floats
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.meshing import diagonal, meshed
from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.remakes import GEOMETRY_ERRORS
from gaugeblock_workers.shape.tessellation import Tessellator, each

_FINENESS = 5e-4  # of the diagonal, which is a quarter of a pixel
_ANGLE = 0.5
_STOPS = [stop / 32 for stop in range(33)]


def transform(data: bytes, *, description: str) -> bytes:
    brep, pose, tolerance = unpacked(data, description)
    pose = pose or Pose()
    part = _turned(_as_one(read_brep(brep)), pose)
    size, shift = diagonal(part.wrapped), np.array(pose.shift, float)
    BRepBndLib.AddOptimal_s(part.wrapped, box := Bnd_Box(), False, False)
    bounds = np.array([box.CornerMin().Coord(), box.CornerMax().Coord()])
    fineness = min(_FINENESS, (tolerance or np.inf) / pose.scale / size / 2)
    boundary = _boundary(part, fineness)

    if fineness < _FINENESS / 2:  # a tight tolerance takes a finer mesh than the lines need
        BRepTools.Clean_s(part.wrapped)
    with contextlib.suppress(*GEOMETRY_ERRORS):  # without it, a fillet's edges are only drawn as sharp ones
        BRepLib.EncodeRegularity_s(part.wrapped, 1e-3)
    BRepMesh_IncrementalMesh(part.wrapped, _FINENESS * size, False, _ANGLE, False)
    bare = _edges_of_unmeshed_faces(part)
    lines = [
        Lines._make(pose.scale * segments + view.axes[:2] @ shift for segments in _lines(part, bare, view))
        for view in VIEWS
    ]
    placed = boundary.placed(pose.scale * np.eye(3), shift)
    return Projected(placed, pose.scale * bounds + shift, lines).to_bytes()


def _as_one(part: cq.Shape) -> cq.Shape:
    """Faces between solids that touch are no surface of the part, and would be taken for stray."""
    if material.may_touch(material.solids_of(part)) and part.isValid():
        return cq.Compound.makeCompound([material.fused(part), _loose_faces(part)])
    return part


def _loose_faces(part: cq.Shape) -> cq.Shape:
    bounding = {face for solid in part.Solids() for face in solid.Faces()}
    return cq.Compound.makeCompound([face for face in part.Faces() if face not in bounding])


def _turned(part: cq.Shape, pose: Pose) -> cq.Shape:
    turn = gp_Trsf()
    turn.SetRotation(gp_Quaternion(gp_Mat(*np.ravel(pose.rotation).tolist())).Normalized())
    # The kernel draws jagged outlines on a face that is turned by its location, and not in its geometry.
    (flattening := ShapeUpgrade_RemoveLocations()).SetRemoveLevel(Kind.TopAbs_COMPOUND)
    flattening.Remove(cq.Compound.makeCompound([part.moved(cq.Location(turn))]).wrapped)
    return cq.Shape.cast(flattening.GetResult())


def _boundary(part: cq.Shape, fineness: float) -> Boundary:
    """Loose faces, and those of a solid that does not close, are drawn too."""
    if not material.count_loose_faces(part):
        with contextlib.suppress(NotBuilt):
            return meshed(part, fineness).boundary
    surface = Tessellator(part).surface()
    return faceted(surface.vertices, surface.triangles)


def _edges_of_unmeshed_faces(part: cq.Shape) -> Floats:
    """The kernel would leave them out, though a face that crosses itself is just what one wants to see."""
    faces = [face for face in part.Faces() if not BRep_Tool.Triangulation_s(face.wrapped, TopLoc_Location())]
    edges = [edge for face in faces for edge in face.Edges()]
    points = [[point.toTuple() for point in edge.positions(_STOPS)] for edge in edges]
    lines = np.array(points, float).reshape(-1, len(_STOPS), 3)
    return np.stack([lines[:, :-1], lines[:, 1:]], axis=2).reshape(-1, 2, 3)


def _lines(part: cq.Shape, bare: Floats, view: View) -> Lines:
    """From the mesh, since the kernel's exact method can take minutes over one spring or thread."""
    right, _, eye = (gp_Dir(*axis) for axis in view.axes)
    algorithm = HLRBRep_PolyAlgo(part.wrapped)
    algorithm.Projector(HLRAlgo_Projector(gp_Ax2(gp_Pnt(), eye, right)))
    algorithm.Update()
    (found := HLRBRep_PolyHLRToShape()).Update(algorithm)
    return Lines(
        visible=np.concatenate(
            [_segments(found.VCompound(), found.OutLineVCompound()), bare @ view.axes[:2].T]
        ),
        hidden=_segments(found.HCompound(), found.OutLineHCompound()),
        tangent=_segments(found.Rg1LineVCompound()),
    )


def _segments(*compounds: Any) -> Floats:
    ends = [
        BRep_Tool.Pnt_s(TopoDS.Vertex(vertex)).Coord()
        for compound in compounds
        if not compound.IsNull()
        for vertex in each(compound, Kind.TopAbs_VERTEX)
    ]
    return np.array(ends, float).reshape(-1, 2, 3)[..., :2]
