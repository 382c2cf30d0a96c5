"""Sweeps, lofts, splines and tapers."""

from gaugeblock_evaluation.validation.part.features import Band
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import Hexagon, Rectangle, Round, Slot
from gaugeblock_evaluation.validation.part.sites import bottom, right, top

_BEND = 'cq.Workplane("XZ").lineTo(0, 15).radiusArc((30, 45), 30).lineTo(45, 45)'
_ARCH = 'cq.Workplane("XZ").moveTo(-30, 0).threePointArc((0, 30), (30, 0))'
_LOBE = [(36, 0), (14, 24), (-20, 20), (-27, -6), (-4, -25), (22, -18)]

PARTS = (
    Part(
        "swept-elbow",
        f"cq.Workplane().circle(14).sweep({_BEND})",
        Round("inlet", bottom(0, 0, 0), "blind", 8, 6),
        (Hexagon("socket", right(45, 0, 45), "blind", 6, 12), Band("hose groove", top(0, 0, 7), 25, 3, 32)),
        spare=((9, 0), (-5, 7.5)),
        size=(59, 28, 59),
        chiral=False,
    ),
    Part(
        "swept-handle",
        f"cq.Workplane().center(-30, 0).rect(12, 26).sweep({_ARCH})",
        Round("left screw hole", bottom(-30, 7, 0), "blind", 5, 4),
        (
            Round("right peg", bottom(30, 0, 0), "raised", 5, 6),
            Slot("thumb rest", top(0, 0, 36).turned(90), "blind", 2.5, 16, 7, flush=False),
        ),
        spare=((0, 7), (0, 14)),
        size=(72, 26, 41),
        chiral=True,
        scale=2,
    ),
    Part(
        "lofted-pedestal",
        "cq.Workplane().rect(60, 44).workplane(offset=30).circle(16).loft()",
        Round("top socket", top(0, 0, 30), "blind", 8, 7),
        (
            Rectangle("base pocket", bottom(6, 0, 0), "blind", 4, 24, 16, 3),
            Round("foot", bottom(-20, 12, 0), "raised", 3, 6),
        ),
        spare=((10, 0), (-6, 8)),
        size=(60, 44, 33),
        chiral=True,
    ),
    Part(
        "spline-cam",
        f"cq.Workplane().spline({_LOBE}, periodic=True, makeWire=True).extrude(8)",
        Round("timing hole", top(22, 2, 8), "through", 8, 4),
        (
            Round("bore", top(0, 0, 8), "through", 8, 12),
            Slot("drive key", top(-15, 2, 8).turned(90), "raised", 3, 14, 4),
        ),
        spare=((-14, 13), (-14, -16)),
        size=(64.067, 51.945, 11),
        chiral=True,
    ),
    Part(
        "drafted-cap",
        "cq.Workplane().rect(56, 40).extrude(18, taper=10)",
        Round("vent", top(-15, 7, 18), "through", 18, 4),
        (
            Rectangle("core", bottom(9, 0, 0), "blind", 11, 22, 20, 4),
            Rectangle("rib", top(6, -7, 18), "raised", 4, 26, 2.5),
        ),
        spare=((0, -14), (6, -7)),
        size=(56, 40, 22),
        chiral=True,
        scale=10,
        stated_tolerance=0.03,
    ),
)
