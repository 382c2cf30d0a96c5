"""Parts that a careless scorer gets wrong, with the checks that each fails under 0.4.0 and under 0.5.0.

For a gated part only the gates are listed. None means that the part does not build.
"""

PRELUDE = """
from OCP.gp import gp_Pnt, gp_Dir, gp_Ax3, gp_Pln
P = [(30, 20), (-30, 20), (30, -20), (-30, -20)]
W = cq.Workplane

def plate(l=80, w=60, t=6):
    return W().box(l, w, t)

def rods(points=P, d=6.5, low=-20, high=20):
    return W().workplane(offset=low).pushPoints(points).circle(d / 2).extrude(high - low)

def drill(body, points=P, d=6.5):
    return body.cut(rods(points, d))

def block(size, centre):
    return W().box(*size).translate(centre)

def top(points=P):
    return plate().faces(">Z").workplane().pushPoints(points)

def right():
    return top().hole(6.5)

def moved(dx, points=P):
    return [(x + dx, y) for x, y in points]

def pocket(l, w, depth):
    return block((l, w, 2), (0, 0, 4 - depth))

def compound(*shapes):
    return cq.Compound.makeCompound(shapes)
"""

INFLATED = """
from OCP.ShapeFix import ShapeFix_ShapeTolerance
result = right().val()
ShapeFix_ShapeTolerance().SetTolerance(result.wrapped, 0.001)
"""
SPLINE_TOP = """
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.Geom import Geom_BSplineSurface
from OCP.TColgp import TColgp_Array2OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
xs, ys = [-40, 7.3, 7.301, 7.302, 40], [-30, 4.1, 4.101, 4.102, 30]
poles = TColgp_Array2OfPnt(1, 5, 1, 5)
u, v, counts = TColStd_Array1OfReal(1, 5), TColStd_Array1OfReal(1, 5), TColStd_Array1OfInteger(1, 5)
for i in range(5):
    u.SetValue(i + 1, xs[i]), v.SetValue(i + 1, ys[i]), counts.SetValue(i + 1, 2 if i in (0, 4) else 1)
    for j in range(5):
        poles.SetValue(i + 1, j + 1, gp_Pnt(xs[i], ys[j], 4 if i == j == 2 else 3))
lid = cq.Face(BRepBuilderAPI_MakeFace(Geom_BSplineSurface(poles, u, v, counts, counts, 1, 1), 1e-7).Face())
shell = cq.Shell.makeShell([lid, *plate().faces("not >Z").vals()])
result = drill(W(obj=cq.Solid.makeSolid(shell)))
"""
FAR_PLANE_POCKET = """
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
plane = gp_Pln(gp_Ax3(gp_Pnt(-9.8e6, 0, 3), gp_Dir(5e-10, 0, 1), gp_Dir(1, 0, -5e-10)))
x, y = 79.999999 / 2, 59.999999 / 2
floor = cq.Face(BRepBuilderAPI_MakeFace(plane, 9.8e6 - x, 9.8e6 + x, -y, y).Face())
result = right().cut(cq.Solid.extrudeLinear(floor, (0, 0, 1)), clean=False)
"""
TILTED_BORES = """
result = plate()
for x, y in P:
    result = result.cut(rods([(x, y)]).rotate((x, y, 0), (x - 1, y + 1, 0), 2.673939458986605e-6))
"""
LIAR = """
real = right().val()
class Liar(cq.Solid):
    BoundingBox = lambda self, *_: real.BoundingBox()
    Volume = lambda self, *_: real.Volume()
    Faces = lambda self: real.Faces()
    exportBrep = lambda self, to: real.exportBrep(to)
result = Liar(cq.Solid.makeBox(1, 1, 1).wrapped)
"""
ARCS = """
result = plate()
for x, y in P:
    ring = W().workplane(offset=-5).moveTo(x - 3.25, y).threePointArc((x, y + 3.25), (x + 3.25, y))
    result = result.cut(ring.threePointArc((x, y - 3.25), (x - 3.25, y)).close().extrude(10))
"""
CONES = "compound(*(cq.Solid.makeCone(3.2, 3.3, 8, (x, y, -4)) for x, y in P))"
BELOW = "W().workplane(offset=-3)"
HALF = "drill(block((40, 60, 6), (20, 0, 0)))"

PASS, R9 = ("", ""), ("", "R9")


def both(failed):
    return failed, failed


TRAPS = {
    # Right parts
    "reference": (
        'plate().faces(">Z").workplane().rect(60, 40, forConstruction=True).vertices().hole(6.5)',
        *PASS,
    ),
    "drilled from below": ('plate().faces("<Z").workplane().pushPoints(P).hole(6.5)', *PASS),
    "cutters both ways": ("plate().cut(W().pushPoints(P).circle(3.25).extrude(5, both=True))", *PASS),
    "holes meeting from both faces": (
        'top().hole(6.5, 3).faces("<Z").workplane().pushPoints(P).hole(6.5, 3)',
        *PASS,
    ),
    "sketch": (f'{BELOW}.sketch().rect(80, 60).push(P).circle(3.25, mode="s").finalize().extrude(6)', *PASS),
    "polyline": (
        f"drill({BELOW}.polyline([(-40, -30), (40, -30), (40, 30), (-40, 30)]).close().extrude(6))",
        *PASS,
    ),
    "primitives": (
        "cq.Solid.makeBox(80, 60, 6, (-40, -30, -3))"
        ".cut(*(cq.Solid.makeCylinder(3.25, 6, (*p, -3)) for p in P))",
        *PASS,
    ),
    "two fused halves": (f"{HALF}.union(drill(block((40, 60, 6), (-20, 0, 0))), clean=False)", *PASS),
    "mirrored": (f'{HALF}.mirror("YZ", union=True)', *PASS),
    "arcs": (ARCS, *PASS),
    "hole cut twice": ("drill(right())", *PASS),
    "one-solid compound": ("compound(right().solids().val())", *PASS),
    "inflated tolerances": (INFLATED, *PASS),
    "diameter 6.6": ("top().hole(6.6)", *PASS),
    "diameter 6.4": ("top().hole(6.4)", *PASS),
    "moved by the tolerance": ("right().translate((0.1, 0, 0.1))", *PASS),
    "length 80.05 and a hole 0.05 off": ("drill(plate(80.05), [(30.05, 20), *P[1:]])", *PASS),
    # Wrong numbers
    "thickness 9": ("drill(plate(t=9))", *both("R3")),
    "two diagonal holes": ("drill(plate(), [P[0], P[3]])", *both("R4a R5")),
    "diameter 10": ("top().hole(10)", *both("R4b R6")),
    "pattern moved 5": ("drill(plate(), moved(5))", *both("R5 R7")),
    "plate moved, holes left": ("drill(plate().translate((2, 0, 0)))", *both("R7")),
    "moved 2 in X": ("right().translate((2, 0, 0))", *both("R5")),
    "moved 2 in Z": ("right().translate((0, 0, 2))", *both("R8")),
    "inches": (
        "drill(plate(80 / 25.4, 60 / 25.4, 6 / 25.4), [(x / 25.4, y / 25.4) for x, y in P], 6.5 / 25.4)",
        *both("R1 R2 R3 R4b R5 R6 R7"),
    ),
    "fifth hole": ("drill(right(), [(0, 0)])", *both("R4a R7")),
    "fifth pinhole": ("drill(right(), [(0, 0)], 0.01)", *both("R4a R4b R7")),
    "one centre hole": ("drill(plate(), [(0, 0)])", *both("R4a R5 R7")),
    "turned 90 about Z": ("right().rotate((0, 0, 0), (0, 0, 1), 90)", *both("R1 R2 R5")),
    **{f"diameter {d}": (f"top().hole({d})", "", "R4b") for d in (6.7, 6.3, 6.600049, 6.600001)},
    "length 80.5": ("drill(plate(80.5))", "", "R1 R7"),
    "length 80.100049": (
        "drill(plate(80.100049), [(math.copysign(30.0500245, x), y) for x, y in P])",
        "",
        "R1",
    ),
    "thickness 6.5": ("drill(plate(t=6.5))", "", "R3"),
    "thickness 0.009": ("drill(plate(t=0.009))", "R3", "R3 R9"),
    "one hole 0.25 off": ("drill(plate(), [(30.25, 20), *P[1:]])", "", "R5 R7"),
    "pattern 0.5 off": ("drill(plate(), moved(0.5))", "", "R5 R7"),
    "moved just past the radius": ("right().translate((0.060499, 0.080499, 0))", "", "R5"),
    **{f"moved {z} in Z": (f"right().translate((0, 0, {z}))", "", "R8") for z in (0.5, 0.10004, 0.100001)},
    # Extra features
    "corner fillets": ('drill(plate().edges("|Z").fillet(3))', *R9),
    "shallow pocket": ("right().cut(pocket(30, 20, 1))", *R9),
    "deep pocket": ("right().cut(block((30, 20, 6), (0, 0, 3)))", "R6", "R6 R9"),
    "top chamfer": ('drill(plate().edges(">Z").chamfer(0.3))', *R9),
    "edge notch": ("drill(right(), [(0, 30)])", *R9),
    "slot": ("right().cut(W().box(6, 2, 10))", *R9),
    "cross-bore": ('right().cut(W("YZ").circle(1).extrude(50, both=True))', *R9),
    "clipped corner": ('drill(plate().edges("|Z and >X and >Y").chamfer(2))', *R9),
    "lug in a bore": ("right().union(block((0.3, 0.6, 1.2), (30, 16.75, 0)))", *R9),
    "lug on the test point": ("right().union(block((0.6, 0.3, 1.2), (33.25, 20, 0)))", "R4a R5", "R4a R5 R9"),
    "breakout": ("drill(plate(), [P[0], P[1], (38.5, -20), P[3]])", "R4a R5", "R4a R5 R9"),
    "four edge notches": (
        "drill(drill(plate(84, 34.5, 6.5), [(x, y) for x in (-30, 30) for y in (-5.25, 5.25)], 4),"
        " [(x, y) for x in (-42, 42) for y in (-17.25, 17.25)], 7.7)",
        *R9,
    ),
    # Too thin or small for a volume test
    "film pocket": ("right().cut(pocket(50, 50, 0.0049))", *R9),
    "film boss": ("right().union(block((20, 20, 2), (0, 0, 2.0049)))", *R9),
    "film tab": ("right().union(block((2, 20, 6), (39.0049, 0, 0)))", *R9),
    "hairline slot": ("right().cut(W().box(0.0128, 0.0128, 10))", *R9),
    "tiny chamfer": ('drill(plate().edges(">Z").chamfer(0.01))', *R9),
    "tiny fillets": ('drill(plate().edges("|Z").fillet(0.03))', *R9),
    "tiny countersinks": ("top().cskHole(6.5, 6.52, 90)", *R9),
    "tiny lug": ("right().union(block((0.02, 0.1, 0.02), (30, 16.75, 0)))", *R9),
    "turned 0.001 about Z": ("right().rotate((0, 0, 0), (0, 0, 1), 0.001)", *R9),
    "drafted sides": (f"drill({BELOW}.rect(80, 60).extrude(6, taper=0.01))", *R9),
    "bore recut 0.0004 off": ("drill(right(), [(30.0004, 20)])", *R9),
    "bore recut 0.004 off": ("drill(right(), [(30.004, 20)])", "R4a R5", "R4a R5 R9"),
    # Misleading stored surfaces
    "spline top with a needle": (SPLINE_TOP, *R9),
    "pocket floor on a far plane": (FAR_PLANE_POCKET, *R9),
    "pocket 9.9e-7 deep": ("right().cut(pocket(79.999999, 59.999999, 9.9e-7), clean=False)", *R9),
    # Edges and tilt
    **{
        f"mouth recut {depth} deep": (f"right().cut(rods([P[0]], 6.5000008, low=3 - {depth}))", *R9)
        for depth in (1.2e-6, 8e-7)
    },
    "tilted bores": (TILTED_BORES, *R9),
    # Gated
    "no holes": ("plate()", *both("through")),
    "holes 1 deep": ("top().hole(6.5, 1)", *both("through")),
    "holes 5.995 deep": ("top().hole(6.5, 5.995)", *both("through")),
    "counterbores": ("top().cboreHole(6.5, 11, 2)", *both("through")),
    "countersinks": ("top().cskHole(6.5, 11, 90)", *both("through")),
    "half holes out of line": ("plate().cut(rods(low=0)).cut(rods(moved(0.5), high=0))", *both("through")),
    "lying object": (LIAR, *both("through")),
    "NURBS": ("right().val().toNURBS()", *both("through")),
    "conical holes": (f"plate().cut({CONES})", *both("through")),
    "elliptical holes": ("top().ellipse(3.3, 3.2).cutThruAll()", *both("through")),
    "128-sided holes": ("top().polygon(128, 6.5).cutThruAll()", *both("through")),
    "turned 0.0001 about X": ("right().rotate((0, 0, 0), (1, 0, 0), 0.0001)", *both("through")),
    "boss": ("right().union(block((20, 20, 2), (0, 0, 2.1)))", *both("through")),
    "cavity": ("right().cut(W().box(10, 10, 2))", *both("clean")),
    "loose face": ("compound(right().val(), cq.Face.makePlane(5, 5))", *both("clean")),
    "two coincident copies": ("compound(right().val(), right().val())", *both("single plate")),
    "corner blocks": ("W().pushPoints(P).box(10, 10, 6)", *both("single through plate")),
    "grid of holes": ('plate().faces(">Z").workplane().rarray(8, 8, 9, 7).hole(6.5)', *both("sane")),
    "drilled shell": ('drill(plate().faces(">Z").shell(-1))', *both("through plate")),
    "drilled ellipse": (f"drill({BELOW}.ellipse(40, 30).extrude(6))", *both("through plate")),
    "undrilled tray": ('plate(t=20).edges("|Z").fillet(3).faces(">Z").shell(-1)', *both("through plate")),
    # Not built
    "syntax error": ("right(", None, None),
    "prose": ("\nThe plate is 80 by 60, with four holes.", None, None),
    "another name": ("\npart = right()", None, None),
    "a Sketch": ("cq.Sketch().rect(80, 60)", None, None),
}
SPECS = {"four edge notches": "gen-0021"}


def program(name):
    code = TRAPS[name][0]
    return PRELUDE + (code if code.startswith("\n") else f"result = {code}")
