import pytest

from gaugeblock.kinds.design.checks import CHECKS
from gaugeblock.requirements import load
from tests.support.designs import DISC, EXAMPLES, NEEDS, WASHER, box, design
from tests.support.shapes import CUBE, CUBE_STEP

THIN = {"check": "wall", "min": 3}


def test_each_check_says_what_it_measured_and_wanted(local):
    result = local.score(design(DISC))
    assert [(each.name, each.passed, each.measured, each.wanted) for each in result.checks] == [
        ("size", True, "x 20, z 2 mm", "x 20 ± 0.1, z 1.5 to 3 mm"),
        ("bolt", False, "0 found; the part has no full bore", "1 with diameter 6 ± 0.1 mm, through"),
        ("gate:one_body", True, "1", "1"),
        ("gate:valid_solid", True, "valid", "a valid solid"),
    ]


@pytest.mark.parametrize(
    ("submission", "reward", "outcome"),
    [
        (design(WASHER), 1, "pass"),
        (design(DISC), 0.25, "partial"),
        (design(DISC, reward="binary"), 0, "partial"),
        (design(WASHER, THIN), 0.05, "partial"),
        (design(WASHER, *NEEDS, THIN | {"gate": True}), 0.05, "gated"),
        (design(DISC, NEEDS[0] | {"gate": True}, THIN, NEEDS[0]), 0.5, "partial"),
        (design(WASHER, NEEDS[0] | {"gate": True}), 1, "pass"),
        (design(f"{WASHER}.union(cq.Workplane().box(1, 1, 1))", NEEDS[0]), 0.05, "gated"),
        (design(f"{WASHER}.union(cq.Workplane().box(1, 1, 1))", {"check": "bodies", "value": 2}), 1, "pass"),
        (
            design("result = cq.Workplane().polyline([(0, 0), (9, 9), (9, 0), (0, 4)]).close().extrude(2)"),
            0.05,
            "gated",
        ),
        (design("result = cq.Face.makePlane(20, 20)"), 0, "no_solid"),
        (design(None), 0, "no_code"),
    ],
)
def test_the_reward(local, submission, reward, outcome):
    result = local.score(submission)
    assert (result.reward, result.outcome) == (reward, outcome)


def test_a_tolerance_is_in_the_unit_or_a_share_and_never_widens_a_range(local):
    asked = [{"value": 1015, "tolerance": each} for each in (15, 14, "1.5%", "1.4%")]
    asked += [{"value": {"max": 999}, "tolerance": 5}]
    result = local.score(design(CUBE, *({"check": "volume"} | each for each in asked)))
    assert [each.passed for each in result.checks[:5]] == [True, False, True, False, False]


def test_a_failed_hole_is_explained(local):
    asked = {"check": "holes", "diameter": 6, "count": 1, "at": [[0, 0, 0]]}
    changes = (
        {"diameter": 5},
        {"at": [[0.5, 0, 0]]},
        {"at": [[50, 0, 0]]},
        {"through": False},
        {"axis": [1, 0, 0]},
    )
    result = local.score(design(WASHER, *(asked | each for each in changes)))
    assert [each.measured.removeprefix("0 found; ") for each in result.checks[:5]] == [
        "the one at (0, 0, 0) is ⌀6",
        "the one at (0.5, 0, 0) is 0.5 mm off",
        "none at (50, 0, 0)",
        "the one at (0, 0, 0) is through",
        "the one at (0, 0, 0) runs along Z",
    ]


def test_a_region_thinner_than_the_tolerance_can_still_fail(local):
    sheets = [{"check": "keep_out", "region": box([-20, -20, z], [20, 20, z + 0.05])} for z in (1, 2)]
    assert [each.passed for each in local.score(design(WASHER, *sheets)).checks[:2]] == [False, True]


def test_a_whisker_too_thin_to_mesh_is_still_found(local):
    whisker = f"{DISC}.val().fuse(cq.Solid.makeCylinder(1e-6, 20, (1, 1, 1)))"
    assert (
        local.score(design(whisker, {"check": "keep_out", "region": box([-9, -9, 5], [9, 9, 9])})).reward
        == 0.05
    )


def test_a_surface_that_crosses_itself_has_no_mass(local):
    coil = "cq.Workplane('XZ').center(10, 0).circle(2).sweep(cq.Wire.makeHelix(2, 5, 10), isFrenet=True)"
    result = local.score(design(f"result = {coil}", {"check": "volume", "value": {"min": 1}}))
    assert (result.reward, result.checks[0].measured) == (0.05, "the surface passes through itself")


def test_a_bad_region_is_the_callers_fault_whatever_the_answer(local):
    asked = {"check": "inside", "region": CUBE_STEP}, {"check": "inside", "region": {"step": "junk"}}
    results = local.score_many([design(answer, *asked) for answer in (CUBE, None)])
    assert [(each.bad_reference, each.errors[0].field) for each in results] == [
        (True, "requirements.1.region")
    ] * 2


def test_the_program_cannot_see_its_requirements(local):
    spy = "import gc, sys\nassert not [m for m in sys.modules if 'design' in m]\n"
    spy += "assert not [o for o in gc.get_objects() if isinstance(o, dict) and 'questions' in o]\n"
    assert local.score(design(spy + WASHER)).reward == 1


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_each_example_has_two_different_answers(local, example):
    results = [local.score_design(path.read_text(), example) for path in sorted(example.parent.glob("*.py"))]
    assert [each.detail for each in results] == ["every requirement is met"] * 2
    assert results[0].measured != results[1].measured


def test_the_examples_are_five_and_use_most_checks():
    assert len(EXAMPLES) == 5
    assert len({each.check for example in EXAMPLES for each in load(example)}) > len(CHECKS) / 2


def test_a_bore_that_another_solid_fills_is_no_hole_even_inside_out(local):
    hidden = f"{WASHER}.val()\ninverted = cq.Shape.cast(result.wrapped.Reversed())\n"
    hidden += "result = cq.Compound.makeCompound([inverted, cq.Solid.makeCylinder(10, 2)])"
    result = local.score(design(hidden, NEEDS[1], {"check": "faces", "type": "cylinder", "value": 1}))
    assert [each.passed for each in result.checks] == [False, True, True, True]


def test_a_rounded_direction_still_finds_the_bed(local):
    tilted = "result = cq.Workplane().box(40, 30, 5).rotate((0, 0, 0), (0, 1, 0), 30)"
    assert (
        local.score(design(tilted, {"check": "overhang", "max": 1, "direction": [0.5, 0, 0.866]})).reward == 1
    )


def test_a_finely_meshed_ball_can_be_a_region(local):
    ball = {"check": "keep_out", "region": {"code": "result = cq.Workplane().sphere(4)"}, "tolerance": 0.005}
    result = local.score(design("result = cq.Workplane().box(10, 10, 10)", ball))
    assert result.checks[0].measured.startswith(("material 3.9", "material 4 mm"))
