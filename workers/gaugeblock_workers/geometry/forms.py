"""The plane, cylinder, cone, sphere or torus that a face lies on, however it is stored."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_SurfaceType
from OCP.gp import gp_Cone, gp_Cylinder, gp_Pln, gp_Sphere, gp_Torus
from OCP.ShapeAnalysis import ShapeAnalysis_CanonicalRecognition

from gaugeblock_workers.geometry.arrays import Floats, lengths
from gaugeblock_workers.shape.remakes import GEOMETRY_ERRORS

Name: TypeAlias = Literal["plane", "cylinder", "cone", "sphere", "torus", "freeform"]
_STORED = {
    getattr(GeomAbs_SurfaceType, f"GeomAbs_{n}"): n for n in ("Plane", "Cylinder", "Cone", "Sphere", "Torus")
}
_RECOGNISED = {"Plane": gp_Pln, "Cylinder": gp_Cylinder, "Cone": gp_Cone, "Sphere": gp_Sphere}


class Form(NamedTuple):
    name: Name
    origin: Floats
    axis: Floats
    radius: float = 0.0
    """Of a cylinder, a sphere, or a torus's tube."""
    other: float = 0.0
    """A torus's larger radius, or a cone's half angle."""

    def same_as(self, that: "Form", within: float) -> bool:
        if self.name != that.name or self.name == "freeform":
            return False
        apart = that.origin - self.origin
        along = abs(apart @ self.axis)
        gap = {"plane": along, "cylinder": lengths(np.cross(apart, self.axis))}.get(self.name, lengths(apart))
        parallel = self.name == "sphere" or abs(self.axis @ that.axis) > 1 - 1e-9
        sizes = abs(self.radius - that.radius) <= within and np.isclose(self.other, that.other, rtol=1e-5)
        return bool(parallel and gap <= within and sizes)


FREEFORM = Form("freeform", np.zeros(3), np.array([0.0, 0.0, 1.0]))


def stored_form(face: Any) -> Form | None:
    surface = BRepAdaptor_Surface(face, False)
    return _form(getattr(surface, stored)()) if (stored := _STORED.get(surface.GetType())) else None


def form_of(face: Any, within: float) -> Form:
    if stored := stored_form(face):
        return stored
    for name, primitive in _RECOGNISED.items():
        try:
            if getattr(ShapeAnalysis_CanonicalRecognition(face), f"Is{name}")(within, found := primitive()):
                return _form(found)
        except GEOMETRY_ERRORS:
            continue
    return FREEFORM


def _form(primitive: Any) -> Form:
    frame = primitive.Position()
    origin, axis = np.array(frame.Location().Coord()), np.array(frame.Direction().Coord())
    if isinstance(primitive, gp_Pln):
        return Form("plane", origin, axis)
    if isinstance(primitive, gp_Cone):
        return Form("cone", np.array(primitive.Apex().Coord()), axis, other=abs(primitive.SemiAngle()))
    if isinstance(primitive, gp_Torus):
        return Form("torus", origin, axis, primitive.MinorRadius(), primitive.MajorRadius())
    return Form(
        "sphere" if isinstance(primitive, gp_Sphere) else "cylinder", origin, axis, primitive.Radius()
    )
