"""All that a plain program may name. Anything else runs in a fresh fork, so leaving a name out is safe."""

import builtins
import math
from collections.abc import Mapping
from typing import Any

import cadquery as cq


def _names(*texts: str) -> frozenset[str]:
    return frozenset(" ".join(texts).split())


# Absent on purpose: id, hash, repr and set, which show addresses; and getattr, type, vars and their like.
BUILTINS = _names(
    "abs all any bool chr dict divmod enumerate filter float int isinstance len list map max min ord pow",
    "print range reversed round sorted str sum tuple zip",
    "Exception ArithmeticError AssertionError IndexError KeyError RuntimeError TypeError ValueError",
    "ZeroDivisionError",
)
OTHER_BUILTINS = frozenset(vars(builtins)) - BUILTINS - {"_", "__name__"}

_SELECTING = "vertices edges wires faces shells solids"
# Absent on purpose: files, text and its fonts, meshing, assemblies, the solver, `ctx` and `wrapped`.
_WORKPLANE = _names(
    _SELECTING,
    "add all bezier box cboreHole center chamfer circle clean close combine compounds consolidateWires",
    "copyWorkplane cskHole cut cutBlind cutEach cutThruAll cylinder each eachpoint ellipse ellipseArc end",
    "extrude fillet filter findSolid first hLine hLineTo hole intersect item largestDimension last line",
    "lineTo loft mirror mirrorX mirrorY move moveTo newObject objects offset2D parametricCurve placeSketch",
    "plane polarArray polarLine polarLineTo polygon polyline pushPoints radiusArc rarray rect revolve rotate",
    "rotateAboutCenter sagittaArc section shell size sketch slot2D sort sphere spline split sweep tag",
    "tangentArcPoint threePointArc toPending transformed translate twistExtrude union vLine vLineTo val vals",
    "wedge wire workplane workplaneFromTagged",
)
_SKETCH = _names(
    "arc assemble chamfer circle clean close edges ellipse face faces fillet finalize offset parray polygon",
    "push rarray rect regularPolygon reset segment select slot spline tag trapezoid vertices wires",
)
_SHAPE = _names(
    _SELECTING,
    "Area BoundingBox Center Edges Faces ShapeType Shells Solids Vertices Volume Wires clean copy cut fuse",
    "geomType intersect isValid located mirror move moved rotate scale translate",
)
_CURVE = _SHAPE | _names("Length IsClosed endPoint positionAt radius startPoint tangentAt")
_VOLUME = _SHAPE | _names("chamfer fillet isInside")

ATTRIBUTES: Mapping[type[Any], frozenset[str]] = {
    cq.Workplane: _WORKPLANE,
    cq.Sketch: _SKETCH,
    cq.Vertex: _SHAPE | _names("X Y Z toTuple"),
    cq.Edge: _CURVE | {"arcCenter"},
    cq.Wire: _CURVE | {"offset2D"},
    cq.Face: _SHAPE | _names("innerWires normalAt outerWire"),
    cq.Shell: _SHAPE,
    cq.Solid: _VOLUME,
    cq.Compound: _VOLUME,
    cq.Vector: _names("Length add cross dot getAngle multiply normalized sub toTuple x y z"),
    cq.Location: _names("inverse toTuple"),
    cq.Plane: _names("origin rotated toLocalCoords toWorldCoords xDir yDir zDir"),
    cq.BoundBox: _names("DiagonalLength center xlen xmax xmin ylen ymax ymin zlen zmax zmin"),
    list: _names("append clear copy count extend index insert pop remove reverse sort"),
    tuple: _names("count index"),
    dict: _names("copy get items keys pop setdefault update values"),
    # Not `format`, whose template can read any attribute.
    str: _names("endswith join lower replace split startswith strip upper"),
    float: _names("is_integer"),
}
ONLY_TO_LOOP_OVER = _names("items keys")
"""Their results can be combined into sets, whose order shows addresses."""

_SELECTORS = _names(
    "DirectionMinMaxSelector DirectionSelector NearestToPointSelector ParallelDirSelector",
    "PerpendicularDirSelector StringSyntaxSelector TypeSelector",
)
# A program holds these only through stand-ins.
MEMBERS: Mapping[object, frozenset[str]] = {
    math: frozenset(name for name in vars(math) if not name.startswith("_")),
    cq: _SELECTORS
    | _names(
        "Compound Edge Face Location Plane Shape Sketch Solid Vector Wire Workplane exporters selectors"
    ),
    cq.selectors: _SELECTORS | _names("BoxSelector LengthNthSelector RadiusNthSelector"),
    cq.Compound: _names("makeCompound"),
    cq.Edge: _names("makeCircle makeLine makeSpline makeThreePointArc"),
    cq.Face: _names("makeFromWires makePlane"),
    cq.Plane: _names("XY XZ YZ named"),
    cq.Solid: _names("extrudeLinear makeBox makeCone makeCylinder makeLoft makeSphere makeTorus makeWedge"),
    cq.Wire: _names("assembleEdges makeCircle makeHelix makePolygon"),
}
MODULES = {"math": math, "cadquery": cq}
EVERY_ATTRIBUTE = frozenset[str]().union(*ATTRIBUTES.values(), *MEMBERS.values())
