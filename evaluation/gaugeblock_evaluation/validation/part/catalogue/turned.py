"""Shafts, flanges and other parts of revolution, which are symmetric or nearly so."""

from gaugeblock_evaluation.validation.part.catalogue.bodies import disc, revolved
from gaugeblock_evaluation.validation.part.features import Band, Chamfer, Fillet
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import Annulus, Countersink, Hexagon, Round, Slot
from gaugeblock_evaluation.validation.part.sites import bolt_circle, bottom, front, right, top

PARTS = (
    Part(
        "stepped-shaft",
        revolved((0, 0), (13, 0), (13, 40), (9, 40), (9, 80), (0, 80)),
        Round("centre hole", bottom(0, 0, 0), "blind", 6, 4),
        (
            Slot("keyway", right(9, 0, 58).turned(90), "blind", 3, 18, 5, flush=False),
            Band("circlip groove", top(0, 0, 20), 22, 3, 30),
            Chamfer("end chamfer", ((-9, 0, 80),), 1.5),
            Fillet("shoulder fillet", ((-9, 0, 40),), 2),
        ),
        spare=((8, 0), (-4, 7)),
        size=(26, 26, 80),
        chiral=False,
        turned=True,
    ),
    Part(
        "pipe-flange",
        revolved((12, 0), (42, 0), (42, 8), (19, 8), (19, 22), (12, 22)),
        Round("dowel hole", top(29, 9, 8), "blind", 4, 3),
        (
            Round("bolt holes", top(0, 0, 8), "through", 8, 7, pattern=bolt_circle(4, 66, 45)),
            Annulus("seal groove", bottom(0, 0, 0), "blind", 2, 38, 4),
            Fillet("hub fillet", ((-19, 0, 8),), 3),
        ),
        spare=((0, -16), (-58, -6)),
        size=(84, 84, 22),
        chiral=True,
        turned=True,
        scale=5,
    ),
    Part(
        "blind-flange",
        disc(80, 9),
        Round("centre boss", top(0, 0, 9), "raised", 5, 10),
        (
            Round("bolt holes", top(0, 0, 9), "through", 9, 6, pattern=bolt_circle(6, 62)),
            Chamfer("rim chamfer", ((-40, 0, 9),), 1.5),
        ),
        spare=((17, 0), (-9, 15)),
        size=(80, 80, 14),
        chiral=False,
        turned=True,
        stated_tolerance=0.2,
    ),
    Part(
        "index-wheel",
        disc(70, 6),
        Round("index mark", top(17, 5, 6), "blind", 1, 1.6),
        (
            Round("bore", top(0, 0, 6), "through", 6, 12),
            Round("index holes", top(0, 0, 6), "through", 6, 4, pattern=bolt_circle(8, 54)),
        ),
        spare=((-17, 11), (-30, -12)),
        size=(70, 70, 6),
        chiral=True,
        turned=True,
    ),
    Part(
        "bushing",
        revolved((8, 0), (24, 0), (24, 5), (14, 5), (14, 36), (8, 36)),
        Round("pin hole", bottom(19, 0, 0), "through", 5, 3),
        (
            Band("oil groove", top(0, 0, 18), 19, 4, 12),
            Chamfer("lead-in", ((-14, 0, 36),), 1.5),
            Round("oil hole", front(0, -14, 27), "through", 7, 3, flush=False),
        ),
        spare=((-19, 19), (-38, 0)),
        size=(48, 48, 36),
        chiral=True,
        turned=True,
        stated_tolerance=0.02,
    ),
    Part(
        "pulley",
        revolved((0, 0), (30, 0), (30, 3), (23, 8), (23, 10), (30, 15), (30, 18), (0, 18)),
        Round("drive pin", top(15, 0, 18), "raised", 4, 4),
        (
            Hexagon("hex bore", top(0, 0, 18), "through", 18, 10),
            Annulus("relief", bottom(0, 0, 0), "blind", 4, 28, 7),
        ),
        spare=((-15, 15), (-30, 0)),
        size=(60, 60, 22),
        chiral=False,
        turned=True,
    ),
    Part(
        "piston",
        disc(40, 44),
        Round("crown bowl", top(0, 0, 44), "blind", 3, 9),
        (
            Band("ring groove", top(0, 0, 36), 35, 2.5, 44),
            Band("collar", top(0, 0, 10), 46, 5, 36, "fuse"),
            Fillet("skirt fillet", ((-20, 0, 0),), 2),
        ),
        spare=((12, 0), (-7, 10)),
        size=(46, 46, 44),
        chiral=False,
        turned=True,
        scale=0.02,
    ),
    Part(
        "hex-fitting",
        "cq.Workplane().polygon(6, 48).extrude(14)",
        Round("witness hole", top(15, 0, 14), "blind", 3, 2.5),
        (
            Round("nipple", top(0, 0, 14), "raised", 16, 18),
            Countersink("seat", bottom(0, 0, 0), "blind", 9, 8, 14),
            Round("wire hole", front(0, -20.7846, 7), "blind", 6, 3),
        ),
        spare=((-22, 13), (-30, 0)),
        size=(48, 41.569, 30),
        chiral=True,
    ),
    Part(
        "domed-knob",
        'cq.Workplane("XZ").lineTo(22, 0).lineTo(22, 10).radiusArc((0, 32), -22).close().revolve()',
        Hexagon("socket", bottom(0, 0, 0), "blind", 10, 8),
        (
            Band("grip groove", top(0, 0, 5.5), 40, 2.5, 48),
            Round("inlay", top(0, 0, 32), "blind", 3, 9, flush=False),
        ),
        spare=((13, 0), (-8, 11)),
        size=(44, 44, 31.535),
        chiral=False,
        turned=True,
        scale=0.002,
        stated_tolerance=0.05,
    ),
)
