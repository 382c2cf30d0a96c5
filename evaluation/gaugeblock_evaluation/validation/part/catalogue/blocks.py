"""Brackets, blocks and shelled boxes, worked from several sides."""

from gaugeblock_evaluation.validation.part.catalogue.bodies import block, section
from gaugeblock_evaluation.validation.part.features import Chamfer, Fillet
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import (
    Channel,
    Counterbore,
    Countersink,
    Hexagon,
    Rectangle,
    Round,
    Slot,
)
from gaugeblock_evaluation.validation.part.sites import back, bottom, front, left, right, row, top

PARTS = (
    Part(
        "angle-bracket",
        section(40, (0, 0), (60, 0), (60, 5), (5, 5), (5, 45), (0, 45)),
        Round("foot hole", top(48, 10, 5), "through", 5, 6),
        (
            Slot("wall slot", right(5, 0, 32), "through", 5, 22, 6),
            Fillet("inside fillet", ((5, 0, 5),), 4),
            Chamfer("top chamfer", ((5, 0, 45),), 2),
        ),
        spare=((0, -20), (-18, -6)),
        size=(60, 40, 45),
        chiral=True,
    ),
    Part(
        "clevis",
        section(30, (-25, 0), (25, 0), (25, 36), (18, 36), (18, 7), (-18, 7), (-18, 36), (-25, 36)),
        Round("base hole", top(0, 0, 7), "through", 7, 6),
        (
            Round("pin holes", right(25, 0, 25), "through", 50, 9, flush=False),
            Fillet("outer bends", ((25, 0, 0), (-25, 0, 0)), 5),
        ),
        spare=((10, 7), (-10, -7)),
        size=(50, 30, 36),
        chiral=False,
        stated_tolerance=0.02,
    ),
    Part(
        "tee-rail",
        section(90, (-20, 0), (20, 0), (20, 5), (3, 5), (3, 25), (-3, 25), (-3, 5), (-20, 5)),
        Round("stop pin", top(11, 30, 5), "raised", 5, 5),
        (
            Round("web holes", right(3, 0, 15), "through", 6, 7, pattern=row(3, 26)),
            Countersink("screw hole", top(-11, -25, 5), "through", 5, 4, 8),
            Chamfer("lead-in", ((0, 45, 25),), 3),
        ),
        spare=((0, -20), (0, -50)),
        size=(40, 90, 25),
        chiral=True,
        scale=20,
    ),
    Part(
        "manifold",
        block(60, 40, 30),
        Round("top port", top(-18, 8, 30), "blind", 10, 7),
        (
            Counterbore("side port", right(30, -6, 12), "blind", 16, 6, 11, 4),
            Round("front port", front(-10, -20, 10), "blind", 9, 8),
            Hexagon("nut trap", back(8, 20, 18), "blind", 4, 10),
            Round("spigot", left(-30, 5, 12), "raised", 6, 9),
        ),
        spare=((16, -12), (34, 0)),
        size=(66, 40, 30),
        chiral=True,
    ),
    Part(
        "vee-block",
        section(50, (-25, 0), (25, 0), (25, 32), (14, 32), (0, 18), (-14, 32), (-25, 32)),
        Round("tapped hole", bottom(0, 0, 0), "blind", 9, 6),
        (
            Channel("right clamp groove", right(25, 0, 14), "blind", 4, 54, 7),
            Channel("left clamp groove", left(-25, 0, 14), "blind", 4, 54, 7),
        ),
        spare=((12, 14), (-12, -14)),
        size=(50, 50, 32),
        chiral=False,
        stated_tolerance=0.01,
    ),
    Part(
        "die",
        block(40, 40, 40),
        Round("one", top(0, 0, 40), "blind", 2, 6),
        (
            Round("two", right(20, 0, 20), "blind", 2, 6, pattern=((-10, -10), (10, 10))),
            Round("three", front(0, -20, 20), "blind", 2, 6, pattern=((-10, -10), (0, 0), (10, 10))),
        ),
        spare=((11, 11), (-11, 6)),
        size=(40, 40, 40),
        chiral=True,
        scale=0.4,
    ),
    Part(
        "lid",
        block(80, 50, 10) + '.edges("|Z").fillet(6).faces("<Z").shell(-2.5).solids()',
        Round("button hole", top(-24, 10, 10), "through", 2.5, 7),
        (
            Slot("cable slot", top(20, -12, 10), "through", 2.5, 18, 5),
            Round("posts", bottom(0, 0, 7.5), "raised", 5, 5, pattern=((30, -15), (-30, 15))),
            Rectangle("label recess", top(10, 8, 10), "blind", 1, 22, 12, 2),
        ),
        spare=((0, -13), (12, -20)),
        size=(80, 50, 10),
        chiral=True,
    ),
    Part(
        "enclosure",
        block(70, 50, 28) + '.faces(">Z").shell(-3).solids()',
        Round("standoff", top(-22, 12, 3), "raised", 6, 6),
        (
            Rectangle("socket", front(12, -25, 15), "through", 3, 16, 8),
            Round("gland", right(35, 6, 15), "through", 3, 10),
            Channel("divider", top(-5, 0, 3).turned(90), "raised", 12, 46, 2),
        ),
        spare=((0, -22), (38, 0)),
        size=(70, 50, 28),
        chiral=True,
        scale=4,
        stated_tolerance=0.125,
    ),
    Part(
        "ballast-block",
        block(50, 36, 24),
        Round("lifting hole", top(-15, 8, 24), "blind", 5, 5),
        (
            Rectangle("sealed chamber", top(6, 0, 15), "sealed", 9, 20, 14, flush=False),
            Fillet("rounded edge", ((0, -18, 24),), 4),
            Slot("key", right(25, 0, 12), "raised", 3, 18, 6),
        ),
        spare=((12, 0), (28, -6)),
        size=(53, 36, 24),
        chiral=True,
    ),
    Part(
        "split-clamp",
        "cq.Workplane().pushPoints([(-19, 0), (19, 0)]).rect(32, 40).extrude(14)",
        Round("dowel hole", top(-26, 11, 14), "blind", 7, 5),
        (
            Counterbore("bolt holes", top(0, -9, 14), "through", 14, 5, 9, 5, pattern=row(2, 40)),
            Rectangle("pad", top(20, 10, 14), "raised", 3, 14, 8),
        ),
        spare=((14, 0), (7, -8)),
        size=(70, 40, 17),
        chiral=True,
    ),
    Part(
        "bearing-kit",
        block(60, 44, 8),
        Round("grease hole", top(-22, 13, 8), "through", 8, 4),
        (
            Round("seat", top(6, 0, 8), "blind", 4, 24),
            Round("loose roller", top(6, 0, 14), "raised", 10, 16, flush=False),
            Chamfer("edge break", ((30, 0, 8),), 2),
        ),
        spare=((0, -13), (0, -26)),
        size=(60, 44, 24),
        chiral=True,
        stated_tolerance=0.1,
    ),
)
