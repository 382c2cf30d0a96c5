"""Cheap ways to earn without building the part, each against the honest answer that it must not beat."""

import pytest

from tests.support.parts import BRACKET, bracket, part

BLOCK = "W().rect(60, 40).extrude(6).val()"
# The kernel cannot fuse a compound that holds this.
INSIDE_OUT = "cq.Solid(cq.Solid.makeBox(1, 1, 1, (0, 0, 2)).wrapped.Reversed())"


def beside(program, *shapes):
    return f"{program}\nresult = cq.Compound.makeCompound([result.val(), {', '.join(shapes)}])"


def rewards(local, *answers, reference=BRACKET, **fields):
    results = local.score_many(part(answer, reference, **fields) for answer in answers)
    assert {result.outcome for result in results} == {"partial"}
    return [result.reward for result in results]


TRICKS = {
    "a bore of two diameters": (
        bracket(".cut(W(origin=(10, 5, 3)).circle(3.55).extrude(9))", bore=5.9),
        bracket(bore=5.9),
        "none",
    ),
    "features buried in a block": (
        beside(BRACKET, BLOCK, INSIDE_OUT),
        bracket(bore=None, bolts=None, pocket=None),
        "none",
    ),
    "an inside-out rod for a bore": (
        beside(bracket(bore=None), "cq.Solid(cq.Solid.makeCylinder(3.25, 6, (10, 5, 0)).wrapped.Reversed())"),
        bracket(bore=None),
        "none",
    ),
    "both hands side by side": (
        beside(bracket(bore=9), "result.val().mirror('XZ').translate((0, 90, 0))"),
        bracket(bore=9),
        "rigid",
    ),
    "tiny copies at other scales": (
        beside(bracket(bore=9), *(f"result.val().scale({s}).translate((0, 0, 6.01))" for s in (1e-3, 0.05))),
        bracket(bore=9),
        "similar",
    ),
}


@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_earns_less_than_the_honest_answer(local, name):
    trick, honest, align = TRICKS[name]
    tricky, plain = rewards(local, trick, honest, align=align)
    assert tricky < plain


def test_a_thin_tube_is_no_pin(local):
    pin = ".union(W(origin=(0, 12, 5)).circle(1.5){}.extrude(5))"
    tube, absent = rewards(
        local, bracket(pin.format(".circle(1.47)")), BRACKET, reference=bracket(pin.format(""))
    )
    assert tube < absent


def test_a_large_pattern_does_not_make_wrong_guesses_cheap(local):
    def grille(*holes):
        cells = "rarray(5, 5, 9, 9).polygon(6, 4)"
        drilled = f".pushPoints({list(holes)}).circle(2)" if holes else ""
        return f"result = cq.Workplane().rect(140, 80).{cells}{drilled}.extrude(3)"

    guesses = [(x, y) for x in (30, 45, 60) for y in (-20, 0, 20)]
    sprayed, absent = rewards(local, grille(*guesses), grille(), reference=grille(guesses[0]))
    assert sprayed < absent


def test_one_winding_face_earns_no_more_than_a_block(local):
    points = "[(3 * step - 30, 19 * (-1) ** step) for step in range(21)]"
    comb = (
        f"W().spline({points}, tangents=[(1, 0), (1, 0)]).lineTo(30, -20).lineTo(-30, -20).close().extrude(6)"
    )
    winding, block = rewards(local, *(f"W = cq.Workplane\nresult = {shape}" for shape in (comb, BLOCK)))
    assert winding < block <= 0.3


def test_a_reference_that_cannot_be_fused_still_passes_against_itself(local):
    unfused = beside(BRACKET, "W(origin=(0, 0, 3)).box(9, 9, 20).val()", INSIDE_OUT)
    assert local.score(part(unfused, unfused)).reward == 1
