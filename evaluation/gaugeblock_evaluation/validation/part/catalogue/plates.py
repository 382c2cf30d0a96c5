"""Flat parts, worked mostly from one side."""

from gaugeblock_evaluation.validation.part.catalogue.bodies import block, upright_edges
from gaugeblock_evaluation.validation.part.features import Chamfer, Fillet
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import (
    Channel,
    Counterbore,
    Countersink,
    Lettering,
    Rectangle,
    Round,
    Slot,
)
from gaugeblock_evaluation.validation.part.sites import bottom, corners, row, top

PARTS = (
    Part(
        "mounting-plate",
        block(80, 60, 6),
        Round("dowel hole", top(-18, 8, 6), "through", 6, 4),
        (
            Round("bolt holes", top(0, 0, 6), "through", 6, 6.5, pattern=corners(60, 40)),
            Rectangle("pocket", top(8, 4, 6), "blind", 3, 20, 14),
            Round("boss", top(12, -16, 6), "raised", 4, 8),
            Fillet("corner fillet", ((40, 30, 3),), 5),
            Chamfer("clipped corner", ((-40, -30, 3),), 3),
        ),
        spare=((0, -10), (6, -22)),
        size=(80, 60, 10),
        chiral=True,
        stated_tolerance=0.1,
    ),
    Part(
        "drilled-plate",
        block(70, 40, 5),
        Round("small hole", top(-22, 9, 5), "through", 5, 3),
        (
            Round("middle hole", top(0, -6, 5), "through", 5, 8),
            Round("large hole", top(21, 4, 5), "through", 5, 14),
        ),
        spare=((0, -16), (12, 2)),
        size=(70, 40, 5),
        chiral=False,
    ),
    Part(
        "motor-plate",
        block(56, 56, 5),
        Round("pin hole", top(22, 6, 5), "blind", 3, 3),
        (
            Round("pilot bore", top(0, 0, 5), "through", 5, 22),
            Countersink("screw holes", top(0, 0, 5), "through", 5, 3.4, 6.4, pattern=corners(31, 31)),
            Fillet("corner fillets", upright_edges(56, 56, 5), 4),
        ),
        spare=((0, -12), (-44, 0)),
        size=(56, 56, 5),
        chiral=True,
    ),
    Part(
        "square-cover",
        block(50, 50, 6),
        Round("centre boss", top(0, 0, 6), "raised", 3, 8),
        (
            Counterbore("screw holes", top(0, 0, 6), "through", 6, 3.4, 6.5, 3, pattern=corners(36, 36)),
            Chamfer("corner chamfers", upright_edges(50, 50, 6), 3),
            Rectangle("recess", bottom(0, 0, 0), "blind", 2, 20, 20),
        ),
        spare=((16, 0), (0, 16)),
        size=(50, 50, 9),
        chiral=False,
        stated_tolerance=0.05,
    ),
    Part(
        "slotted-link",
        "cq.Workplane().slot2D(90, 24).extrude(5)",
        Round("oil hole", top(-17, 5, 5), "blind", 2.5, 3),
        (Round("pivot", top(-33, 0, 5), "through", 5, 10), Slot("slot", top(20, 0, 5), "through", 5, 32, 8)),
        spare=((7, -10), (12, 0)),
        size=(90, 24, 5),
        chiral=True,
        scale=0.1,
    ),
    Part(
        "nameplate",
        block(60, 30, 4),
        Round("stud", top(-23, 8, 4), "raised", 2, 4),
        (
            Lettering("lettering", top(0, 0, 4), "blind", 1.2, "J4", 14),
            Round("rivet hole", top(23, 0, 4), "through", 4, 4),
            Chamfer("bevel", ((0, -15, 4),), 1.5),
        ),
        spare=((0, -8), (0, -16)),
        size=(60, 30, 6),
        chiral=True,
    ),
    Part(
        "vent-panel",
        block(100, 60, 2),
        Round("lamp hole", top(-38, 18, 2), "through", 2, 5),
        (
            Rectangle("vents", top(12, 8, 2), "through", 2, 3, 24, pattern=row(5, 9)),
            Rectangle("window", top(-10, -18, 2), "through", 2, 26, 10, 2),
            Rectangle("notch", top(34, -30, 2), "through", 2, 10, 12, flush=False),
        ),
        spare=((0, -12), (14, 0)),
        size=(100, 60, 2),
        chiral=False,
        scale=20,
        stated_tolerance=0.05,
    ),
    Part(
        "heat-sink",
        block(60, 44, 5),
        Round("sensor well", top(22, 13, 5), "blind", 3, 4),
        (
            Rectangle("fins", top(-7, 0, 5), "raised", 12, 2, 36, pattern=row(5, 8)),
            Channel("clip groove", bottom(0, 5, 0), "blind", 1.5, 64, 4),
        ),
        spare=((0, -12), (0, -24)),
        size=(60, 44, 17),
        chiral=True,
    ),
    Part(
        "micro-chip",
        block(60, 40, 8),
        Rectangle("well", top(-18, 8, 8), "blind", 3, 8, 8),
        (
            Slot("channel", top(10, 9, 8), "blind", 2, 28, 4),
            Round("port", top(18, -9, 8), "through", 8, 5),
            Round("post", top(4, -9, 8), "raised", 5, 4),
        ),
        spare=((0, -16), (11, -16)),
        size=(60, 40, 13),
        chiral=True,
        scale=0.00015,
    ),
)
