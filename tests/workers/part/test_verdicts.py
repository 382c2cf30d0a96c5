"""What a part earns, and what it is told."""

import pytest

from tests.support.parts import BOLTS, BRACKET, bracket, part
from tests.support.sampling import sampled
from tests.support.shapes import CUBE, CUBE_STEP, binary_stl, cube_triangles, stl, unseen
from tests.workers.plate.traps import program

BORE = "hole ⌀6.5 through at (10, 5) along Z"
TOLD = {
    "larger": (bracket(bore=7), f"{BORE}: is ⌀7"),
    "larger by twice the tolerance": (bracket(bore=6.7), f"{BORE}: is ⌀6.7"),
    "no bore": (bracket(bore=None), f"{BORE}: is missing"),
    "three bolts": (
        bracket(bolts=BOLTS[:3]),
        "4 holes ⌀4 through: 3 found; the one at (25, 15) along Z is missing",
    ),
    "deeper": (bracket(pocket=3), "pocket 12 × 16 × 2 at (-14, 0, 5): has its face at Z = 3 for Z = 4"),
    "boss moved": (bracket(boss=-11), "boss ⌀6, 4 high at (10, -10) along Z: is at (10, -11)"),
    "no boss": (bracket(boss=None), "boss ⌀6, 4 high at (10, -10) along Z: is missing"),
    "a pinhole": (bracket(".cut(W().circle(0.01).extrude(9))"), "through_holes: 6, wanted 5"),
    "a cavity": (bracket(".cut(W(origin=(0, 0, 3)).sphere(0.05))"), "cavities: 1, wanted 0"),
    "a speck": (bracket(".union(W(origin=(0, 0, 6.03)).box(0.01, 0.01, 0.01))"), "bodies: 2, wanted 1"),
    "a dent": (
        bracket(".cut(W(origin=(0, 12, 6)).box(1, 1, 0.5))"),
        "faces, up to 0.25 mm from the reference",
    ),
}


def test_a_right_part_has_a_check_for_each_feature(local):
    result = local.score(part(tolerance=0.1))
    assert (result.reward, result.outcome, result.metrics["iou"]) == (1, "pass", 1)
    assert {check.name for check in result.checks} == {
        "body 60 × 40 × 6",
        "4 holes ⌀4 through",
        BORE,
        "pocket 12 × 16 × 2 at (-14, 0, 5)",
        "boss ⌀6, 4 high at (10, -10) along Z",
        *("stray geometry", "bodies", "cavities", "through_holes"),
    }


@pytest.mark.parametrize("fault", TOLD)
def test_a_fault_is_named_and_costs_the_pass(local, fault):
    answer, words = TOLD[fault]
    result = local.score(part(answer, tolerance=0.1))
    assert (result.outcome, 0.5 < result.reward <= 0.9) == ("partial", True)
    assert words in result.detail


def test_a_countersink_is_held_to_its_diameter(local):
    top = "result = cq.Workplane().box(30, 20, 8).faces('>Z').workplane()"

    def sunk(head, x=0):
        return f"{top}.center({x}, 0).cskHole(4, {head}, 90)"

    answers = sunk(8.2), sunk(7.8), sunk(8.18), sunk(8, x=0.09)
    wide, narrow, *near = local.score_many(part(answer, sunk(8), tolerance=0.1) for answer in answers)
    assert "has 0.1 mm too little material on its cone" in wide.detail
    assert "has 0.1 mm too much material on its cone" in narrow.detail
    assert [result.reward for result in near] == [1, 1]


@pytest.mark.parametrize(("radius", "then"), [(2, ""), (0.6, ".val().toNURBS()")])
def test_a_fillet_round_a_rim_is_held_to_its_radius(local, radius, then):
    rim = "result = cq.Workplane().circle(13).extrude(20).faces('>Z').fillet({})".format
    answers = (rim(radius + off) + then for off in (-0.2, -0.1, 0.1, 0.2))
    results = local.score_many(part(answer, rim(radius), tolerance=0.1) for answer in answers)
    assert [result.outcome for result in results] == ["partial", "pass", "pass", "partial"]
    assert f" R{radius - 0.2:g}" in results[0].detail


def test_a_speck_on_a_tiny_part_is_measured(local):
    chip = "result = cq.Workplane().box(0.01, 0.008, 0.002)"
    specked = f"{chip}.union(cq.Workplane(origin=(0, 0, 0.01)).box(3e-5, 3e-5, 3e-5))"
    assert "bodies: 2, wanted 1" in local.score(part(specked, chip)).detail


def test_the_tolerance_follows_the_size_unless_it_is_given(local):
    default, loose = local.score_many([part(bracket(bore=6.7)), part(bracket(bore=6.7), tolerance=0.2)])
    assert default.measured["tolerance"] == pytest.approx(0.001 * (60**2 + 40**2 + 10**2) ** 0.5)
    assert (default.outcome, loose.outcome) == ("partial", "pass")


def test_binary_pays_only_a_pass(local):
    near, right = local.score_many([part(bracket(bore=7), reward="binary"), part(reward="binary")])
    assert (near.reward, right.reward, near.metrics["part_reward"] > 0.5) == (0, 1, True)


def test_iou_is_the_one_that_shape_gives(local):
    answer = bracket(pocket=None, boss=-12)
    as_part, as_shape = local.score_many([part(answer), part(answer) | {"kind": "shape"}])
    assert as_part.metrics["iou"] == pytest.approx(as_shape.reward, abs=1e-3)
    assert as_shape.reward < 0.98


def test_the_floor_is_for_what_encloses_a_volume(local):
    crossed = "result = cq.Workplane().polyline([(0, 0), (9, 9), (9, 0), (0, 4)]).close().extrude(2)"
    answers = ["result = cq.Face.makePlane(5, 5)", crossed, bracket(".translate((900, 0, 0))"), "1 / 0"]
    assert [(result.outcome, result.reward) for result in local.score_many(map(part, answers))] == [
        ("no_solid", 0),
        ("gated", 0.05),
        ("partial", 0.05),
        ("runtime_error", 0),
    ]


def test_a_plate_has_none_of_cad_specs_wrong_verdicts(local):
    right = [
        "NURBS",
        "sketch",
        "two fused halves",
        "arcs",
        "inflated tolerances",
        "holes meeting from both faces",
    ]
    wrong = [
        "shallow pocket",
        "corner fillets",
        "top chamfer",
        "edge notch",
        "slot",
        "cross-bore",
        "clipped corner",
    ]
    wrong += [
        "lug in a bore",
        "diameter 6.7",
        "length 80.5",
        "one hole 0.25 off",
        "holes 5.995 deep",
        "cavity",
    ]
    wrong += ["hairline slot", "loose face", "lying object", "fifth pinhole"]
    results = local.score_many(
        part(program(name), program("reference"), tolerance=0.1) for name in right + wrong
    )
    assert [name for name, result in zip(right + wrong, results, strict=True) if result.reward == 1] == right


def test_a_step_file_in_inches_is_the_same_part(local):
    inch = (
        "#900 = ( CONVERSION_BASED_UNIT('INCH',#901) LENGTH_UNIT() NAMED_UNIT(#902) );\n"
        "#901 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#346);\n"
        "#902 = DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);\n"
    )
    step = CUBE_STEP.read_text()
    unit = step.partition("GLOBAL_UNIT_ASSIGNED_CONTEXT")[2].partition("((")[2].partition(",")[0]
    step = step.replace(f"(({unit},", "((#900,").replace("DATA;", f"DATA;\n{inch.replace('#346', unit)}")
    assert local.score_part("result = cq.Solid.makeBox(254, 254, 254)", {"step": step}).reward == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"reference": stl(binary_stl(list(cube_triangles())))}, "use the shape kind"),
        ({"reference": {"code": "result = cq.Workplane().rect(1, 1)"}}, "holds no solid"),
        ({"tolerance": 1e-9}, "cannot be held to a tolerance"),
    ],
)
def test_a_bad_reference_is_the_callers_error_whatever_the_answer(local, fields, cause):
    for result in local.score_many(part(answer) | fields for answer in (CUBE, None)):
        assert (result.bad_reference, cause in result.detail) == (True, True)


def test_the_same_part_gets_the_same_numbers_whatever_came_before(local):
    turned = bracket(".rotate((0, 0, 0), (1, 2, 3), 50)", bore=7)
    answers = [unseen(answer) for answer in (turned, BRACKET, CUBE, turned)]
    first, *_, last = local.score_many(part(answer, unseen(BRACKET), align="rigid") for answer in answers)
    assert (first.metrics, first.checks, first.measured) == (last.metrics, last.checks, last.measured)


POSES = {
    "moved": (".translate((100, -7, 3))", "translate"),
    "turned": (".rotate((0, 0, 0), (1, 2, 3), 130).translate((9, 9, 9))", "rigid"),
    "scaled": (".rotate((0, 0, 0), (3, 1, 0), 70).val().scale(0.04)", "similar"),
    "mirrored": (".mirror('XZ')", None),
}


def test_each_alignment_forgives_what_it_says_and_no_more(local):
    aligns = ["none", "translate", "rigid", "similar"]
    for then, least in POSES.values():
        results = local.score_many(part(bracket(then), align=align) for align in aligns)
        passing = [align for align, result in zip(aligns, results, strict=True) if result.reward == 1]
        assert passing == (aligns[aligns.index(least) :] if least else [])


def test_a_whisker_does_not_choose_the_scale(local):
    whiskered = bracket(".union(W().box(0.01, 0.01, 500)).val().scale(2)")
    assert local.score(part(whiskered, align="similar")).measured["placement"]["scale"] == pytest.approx(
        0.5, rel=1e-3
    )


HARD = {
    "loft": "W().rect(30, 20).workplane(offset=25).circle(6).loft()",
    "spline": "W().spline([(0, 0), (10, 8), (25, 3), (30, 15)]).lineTo(0, 20).close().extrude(5)",
    "sweep": "W('YZ').circle(2).sweep(W().spline([(0, 0), (10, 0.5), (20, 10), (25, 25)]))",
    "fillets": "W().box(30, 20, 10).edges().fillet(2).faces('>Z').cboreHole(4, 8, 2)",
    "torus": "W(obj=cq.Solid.makeTorus(20, 3))",
    "two bodies": "W().box(9, 9, 9).union(W(origin=(20, 0, 0)).sphere(4))",
    "0.01 mm": "W().box(0.01, 0.008, 0.002).faces('>Z').hole(0.003)",
    "2 m": "W().box(2000, 300, 20).faces('>Z').rarray(400, 1, 4, 1).hole(12)",
}


@pytest.mark.parametrize("name", sampled(HARD, 4))
def test_a_turned_nurbs_copy_of_a_hard_part_passes(local, name):
    reference = f"W = cq.Workplane\nresult = {HARD[name]}"
    copy = f"{reference}.val().toNURBS().rotate((0, 0, 0), (1, 2, 3), 40)"
    result = local.score(part(copy, reference, align="rigid"))
    assert result.outcome == "pass", result.detail
