"""What the kernel holds against a part's solids. Runs in an inspector."""

import cadquery as cq
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.TopAbs import TopAbs_ShapeEnum as Kind

from gaugeblock_workers.shape.tessellation import bounding_faces, each

# By the kernel's status, with causes before their effects.
_COMPLAINTS = {
    "SelfIntersectingWire": "a face's outline crosses itself",
    "IntersectingWires": "two outlines of a face cross",
    "InvalidImbricationOfWires": "a face's outlines do not lie one inside the other",
    "NotClosed": "its surface or an outline is not closed",
    "NotConnected": "its surface or an outline is in pieces",
    "InvalidMultiConnexity": "more than two faces meet at an edge",
    "BadOrientationOfSubshape": "faces or outlines point the wrong way",
    "UnorientableShape": "a face has no clear inside",
}


def measure(shape: cq.Shape) -> str | None:
    """None unless a solid is invalid. Empty if the kernel's reason has no plain words."""
    for solid in each(shape.wrapped, Kind.TopAbs_SOLID):
        if any(bounding_faces(solid)) and not (analysis := BRepCheck_Analyzer(solid)).IsValid():
            found = set()
            for kind in (Kind.TopAbs_WIRE, Kind.TopAbs_FACE, Kind.TopAbs_SHELL, Kind.TopAbs_SOLID):
                for piece in each(solid, kind):
                    if (result := analysis.Result(piece)) is None:
                        continue
                    found |= {status.name for status in result.Status()}
                    result.InitContextIterator()
                    while result.MoreShapeInContext():
                        found |= {status.name for status in result.StatusOnShape()}
                        result.NextShapeInContext()
            return next((words for name, words in _COMPLAINTS.items() if f"BRepCheck_{name}" in found), "")
    return None
