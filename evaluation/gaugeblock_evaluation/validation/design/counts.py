"""Cases for bodies, through holes and faces."""

from collections.abc import Iterator

from gaugeblock_evaluation.validation.design.cases import Claim, Dice


def topology(dice: Dice) -> Iterator[Claim]:
    count, pose = dice.randint(2, 5), dice.pose()
    for gap in (-0.01, 0, 0.01):
        blocks = ", ".join(
            f"block(({n * (10 + gap)}, 0, 0), ({n * (10 + gap) + 10}, 8, 5))" for n in range(count)
        )
        for value in (1, count):
            holds = value == (count if gap > 0 else 1)
            yield Claim(
                "blocks in a row",
                f"cq.Compound.makeCompound([{blocks}])",
                {"check": "bodies", "value": value},
                holds,
                pose,
            )
    for left in (-1, 0.005):
        rods = ", ".join(
            f"rod({dice.mm(0.5, 5)}, ({8 * n + 5}, 6, {-1 if n else left}), (0, 0, 9))" for n in range(count)
        )
        part = f"block((0, 0, 0), (50, 12, 4)).cut({rods})"
        for value in (count, count - 1):
            holds = value == count - (left > 0)
            yield Claim("a membrane or none", part, {"check": "through_holes", "value": value}, holds, pose)


def faces(dice: Dice) -> Iterator[Claim]:
    r, sides, pose = dice.mm(1, 3), dice.randint(3, 9), dice.pose()
    rounded = f"cq.Workplane().box(30, 20, 10).edges().fillet({r}).val()"
    bar = f"cq.Workplane().polygon({sides}, 30).extrude(5).faces('>Z').workplane().cskHole(4, 8, 90).val()"
    knob = f"cq.Workplane().circle(12).extrude(9).edges('%CIRCLE').fillet({r}).val()"
    oval = f"cq.Workplane().ellipse(9, {r + 4}).extrude(5).val()"
    known = (
        *((rounded, "plane", 6), (rounded, "cylinder", 12), (rounded, "sphere", 8)),
        *(
            (bar, "plane", sides + 2),
            (bar, "cone", 1),
            (knob, "torus", 2),
            (knob, "other", 0),
            (oval, "other", 1),
        ),
    )
    for part, form, count in dice.sample(known, 4):
        for value in (count, count + (dice.sign() if count else 1)):
            yield Claim(form, part, {"check": "faces", "type": form, "value": value}, value == count, pose)
    part, form, count = dice.choice((known[1], known[2], known[5]))
    for off in (0.098, 0.102):
        requirement = {"check": "faces", "type": form, "radius": r + dice.sign() * off, "value": count}
        yield Claim("radius", part, requirement, off < 0.1, pose)
