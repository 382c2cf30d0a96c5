"""A part's faces, by the surface that each is stored on."""

import math
from dataclasses import dataclass
from typing import Any

import cadquery as cq
from OCP.Bnd import Bnd_Box
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.GeomAbs import GeomAbs_SurfaceType

from gaugeblock_workers.plate.facts import Box, Point


@dataclass(frozen=True)
class Plane:
    origin: Point
    normal: Point

    def is_side_of(self, box: Box, tolerance: float) -> bool:
        """Judged at the box's corners, since a plane's stored origin can be anywhere."""
        along, first, second = sorted(range(3), key=lambda axis: -abs(self.normal[axis]))
        heights = [
            self.origin[along]
            - (
                self.normal[first] * (u - self.origin[first])
                + self.normal[second] * (v - self.origin[second])
            )
            / self.normal[along]
            for u in (box.low[first], box.high[first])
            for v in (box.low[second], box.high[second])
        ]
        limits = box.low[along], box.high[along]
        return any(all(abs(height - limit) <= tolerance for height in heights) for limit in limits)


@dataclass(frozen=True)
class Cylinder:
    origin: Point
    axis: Point
    radius: float
    sweep: float
    concave: bool

    @property
    def along_z(self) -> bool:
        return abs(self.axis[0]) <= 1e-6 and abs(self.axis[1]) <= 1e-6

    def centre_at(self, z: float) -> tuple[float, float]:
        steps = (z - self.origin[2]) / self.axis[2]
        return self.origin[0] + steps * self.axis[0], self.origin[1] + steps * self.axis[1]

    def clears(self, x: float, y: float, radius: float, box: Box) -> bool:
        """Whether this surface stays outside an upright rod, over the box's height."""
        if not self.along_z:
            return False
        distance = math.dist(self.centre_at(box.mid_height), (x, y))
        return abs(distance - self.radius) > radius + 1e-5 * (1 + box.size[2])


@dataclass(frozen=True)
class Face:
    shape: cq.Face
    surface: Plane | Cylinder | None


def faces_of(shape: cq.Shape) -> list[Face]:
    return [Face(face, _surface(face.wrapped)) for face in shape.Faces()]


def bounds(shape: cq.Shape) -> Box:
    """CadQuery's tight box, from surfaces alone."""
    box = Bnd_Box()
    BRepBndLib.AddOptimal_s(shape.wrapped, box, False, False)
    low, high = box.CornerMin().Coord(), box.CornerMax().Coord()
    return Box(low, high, (high[0] - low[0], high[1] - low[1], high[2] - low[2]))


def _surface(face: Any) -> Plane | Cylinder | None:
    adaptor = BRepAdaptor_Surface(face, False)
    kind = adaptor.GetType()
    if kind == GeomAbs_SurfaceType.GeomAbs_Plane:
        axis = adaptor.Plane().Axis()
        return Plane(axis.Location().Coord(), axis.Direction().Coord())
    if kind == GeomAbs_SurfaceType.GeomAbs_Cylinder:
        adaptor = BRepAdaptor_Surface(face)
        cylinder = adaptor.Cylinder()
        return Cylinder(
            cylinder.Location().Coord(),
            cylinder.Axis().Direction().Coord(),
            cylinder.Radius(),
            sweep=adaptor.LastUParameter() - adaptor.FirstUParameter(),
            concave=(face.Orientation().name == "TopAbs_REVERSED") == cylinder.Direct(),
        )
    return None
