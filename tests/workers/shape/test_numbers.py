"""Each number, against what geometry says it must be."""

import contextlib
import math

import pytest

from gaugeblock import Client
from tests.support.samples import RIGHT, shared_rows
from tests.support.sampling import sampled
from tests.support.shapes import CUBE, HALF, box, shape

SPHERE = "result = cq.Workplane().sphere(5).translate((5, 5, 5))"
UNDRILLED = "result = cq.Workplane().box(80, 60, 6)"
PINHOLES = RIGHT.replace("hole(6.5)", "hole(2)")


def sampling_floor(area):
    """Twice the mean squared distance to the nearest of 8,192 random points on a surface."""
    return 2 * area / (math.pi * 8192)


@pytest.mark.parametrize(
    ("answer", "align", "iou", "volume_ratio"),
    [
        (box(), "none", 1, 1),
        (box(at=(5, 0, 0)), "none", 1 / 3, 1),
        (box(at=(5, 5, 5)), "none", 1 / 15, 1),
        (box(at=(10, 0, 0)), "none", 0, 1),
        (box(20, 20, 20), "none", 1 / 8, 8),
        (box(z=5), "unit-box", 0.5, 0.5),
        (box(0.03, 0.03, 0.03, at=(7, -300, 2)), "unit-box", 1, 1),
        (f"{box()}.rotate((5, 5, 0), (5, 5, 1), 45)", "none", 1 / math.sqrt(2), 1),
    ],
)
def test_boxes_are_exact(local, answer, align, iou, volume_ratio):
    result = local.score(shape(f"result = {answer}", align=align))
    assert result.reward == result.metrics["iou"] == pytest.approx(iou, abs=1e-6)
    assert result.metrics["volume_ratio"] == pytest.approx(volume_ratio)


def test_a_sphere_in_a_cube_is_exact_to_its_mesh(local):
    assert 0.99 < local.score(shape(SPHERE)).reward / (math.pi / 6) < 1


@pytest.mark.parametrize(
    "part",
    [
        "circle(10).circle(9).extrude(100)",
        "circle(50).circle(49.8).extrude(100)",
        "cylinder(90, 40).faces('>Z').shell(-1.5)",
    ],
)
def test_a_thin_wall_matches_itself_wherever_its_seam_lies(local, part):
    code = f"result = cq.Workplane().{part}"
    assert local.score(shape(f"{code}.rotate((0, 0, 0), (0, 0, 1), 37)", code)).outcome == "pass"


def test_a_sound_solid_that_the_mesher_stumbles_on_is_still_measured(local):
    torus = "cq.Solid.makeTorus(4, 1)"
    # This cut only touches the torus, and leaves its face without edges.
    tool = "cq.Workplane('YZ').box(11, 4, 11).edges().fillet(1).translate((1, 0, 0))"
    moved = f"result = cq.Workplane(obj={torus}).translate((1, -1.5, 0))"
    result = local.score(shape(f"{moved}.cut({tool})", moved))
    assert result.outcome == "pass"


def test_only_the_unit_box_forgives_size_and_place(local):
    moved = f"{RIGHT}\nresult = result.val().scale(0.1).translate((30, 0, 9))"
    placed, aligned = local.score_many([shape(moved, RIGHT), shape(moved, RIGHT, align="unit-box")])
    assert (placed.reward, aligned.outcome) == (0, "pass")
    assert aligned.reward == pytest.approx(1, abs=1e-4)


def test_chamfer(local):
    def sheet(height):
        return f"result = {box(200, 200, 0.001, at=(0, 0, height))}"

    same, apart, far, broken = local.score_many(
        [shape(), shape(sheet(20), sheet(0)), shape(sheet(1e5), sheet(0)), shape("1 / 0")]
    )
    assert same.metrics["chamfer"] == pytest.approx(sampling_floor(6), rel=0.1)
    assert apart.metrics["chamfer"] == pytest.approx(2 * 0.1**2 + sampling_floor(1), rel=0.01)
    assert far.metrics["chamfer"] == broken.metrics["chamfer"] == 6


def test_a_pass_needs_the_holes_too(local):
    undrilled, binary, lenient = local.score_many(
        [shape(UNDRILLED, PINHOLES), shape(UNDRILLED, PINHOLES, reward="binary"), shape(HALF, threshold=0.5)]
    )
    assert undrilled.reward == pytest.approx(1 - 4 * math.pi / 4800, abs=1e-4)
    assert (undrilled.outcome, undrilled.detail) == ("partial", "through_holes is 0, wanted 4")
    assert (binary.reward, binary.metrics) == (0, undrilled.metrics)
    assert (lenient.outcome, lenient.reward) == ("pass", 0.5)


@pytest.mark.parametrize(
    ("part", "bodies", "holes"),
    [
        (f"[{box()}, {box(at=(20, 0, 0))}]", 2, 0),
        (f"[{box()}, {box(at=(10, 2, 2))}]", 1, 0),
        (f"{box()}.cut({box(2, 2, 2, at=(4, 4, 4))})", 1, 0),
        ("[cq.Solid.makeTorus(9, 1), cq.Solid.makeTorus(4, 1)]", 2, 2),
        (
            "[cq.Workplane().box(70, 70, 3).faces('>Z').rarray(10, 10, 6, 6).hole(4),"
            " cq.Workplane().rarray(10, 10, 6, 6)"
            ".eachpoint(cq.Workplane().cylinder(9, 2).rotate((0, 0, 0), (0, 0, 1), 30))]",
            1,
            0,
        ),
        ("cq.Workplane().box(9, 9, 9).faces('>Z').hole(2, 4)", 1, 0),
        (
            "[cq.Workplane().box(40, 30, 5).faces('>Z').hole(10),"
            " cq.Workplane().cylinder(20, 5).rotate((0, 0, 0), (0, 0, 1), 13)]",
            1,
            0,
        ),
    ],
    ids=["apart", "touching", "cavity", "rings", "36 pins", "blind hole", "pin in its hole"],
)
def test_bodies_and_through_holes(local, part, bodies, holes):
    found = local.score(shape(f"result = {part}")).measured["answer"]
    assert (found["bodies"], found["through_holes"]) == (bodies, holes)


def test_another_process_gives_the_same_numbers(local, rq):
    # CadQuery hands these edges over in the order of their addresses.
    rounded = "result = cq.Workplane().box(9, 8, 7).faces('>Z').hole(3).edges('not %CIRCLE').fillet(1)"
    with contextlib.closing(Client(rq.url)) as other:
        first, second = (scorer.score(shape(rounded, SPHERE)) for scorer in (local, other))
    assert (first.metrics, first.measured) == (second.metrics, second.measured)


def test_every_outcome_has_the_same_finite_metrics(local):
    answers = [CUBE, None, "(", "1 / 0", "result = 1", "#" * (2**20 + 1), "import os; os.abort()"]
    results = local.score_many(map(shape, answers))
    outcomes = ["pass", "no_code", "syntax_error", "runtime_error", "no_solid", "too_large", "crashed"]
    assert [(r.outcome, r.reward) for r in results] == list(zip(outcomes, [1] + [0] * 6, strict=True))
    names = ("built", "valid", "iou", "chamfer", "volume_ratio", "topology_matches")
    assert {tuple(result.metrics) for result in results} == {names}
    assert results[1].metrics == dict.fromkeys(names, 0) | {"chamfer": 6}


def test_real_parts_get_their_known_iou(local):
    pairs = shared_rows("cad/program-step-pairs.jsonl.gz")
    cases = [(pair, align, iou) for pair in pairs for align, iou in pair["iou"].items()]
    assert len(cases) == 188
    cases = sampled(cases, 24, family=lambda case: (case[1], round(case[2] * 4)))
    results = local.score_many(shape(p["code"], {"step": p["step"]}, align=align) for p, align, _ in cases)
    assert [result.reward for result in results] == pytest.approx([iou for *_, iou in cases], abs=0.01)


def test_real_programs_pass_against_themselves(local):
    invalid = {"00387732", "00904404", "00966577", "00992484"}
    pairs = shared_rows("cad/program-step-pairs.jsonl.gz")
    assert len(pairs) == 100
    pairs = sampled(pairs, 16, family=lambda pair: pair["id"] in invalid)
    results = local.score_many(shape(pair["code"], pair["code"]) for pair in pairs)
    assert [(result.outcome, result.metrics["valid"]) for result in results] == [
        ("pass", pair["id"] not in invalid) for pair in pairs
    ]
