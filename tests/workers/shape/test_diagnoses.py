"""Saying why: a right shape that is out of place, and a solid that the kernel rejects."""

import contextlib

import pytest

from gaugeblock_service.settings import Settings
from gaugeblock_workers import explanations
from gaugeblock_workers.sandbox.faults import Fault
from gaugeblock_workers.shape import diagnosis
from gaugeblock_workers.slot import ProgramSlot
from tests.support.commands import gaugeblock, words
from tests.support.designs import design
from tests.support.misplacing import put_back, scored
from tests.support.samples import shared_rows
from tests.support.sampling import full_only, sampled
from tests.support.shapes import CUBE, CUBE_STEP, HALF, binary_stl, box, cube_triangles, shape, stl

# No turn or mirror leaves it as it is.
BRACKET = (
    "result = cq.Workplane().polyline([(0, 0), (40, 0), (40, 6), (6, 6), (6, 25), (0, 25)]).close()"
    ".extrude(20).cut(cq.Solid.makeCylinder(3, 6, (30, 0, 5), (0, 1, 0))).val()"
)
SHIFTED_CUBE = f"result = {box(at=(5, 0, 0))}"
UNIT_BOX = {"align": "unit-box"}
BOW_TIE = (
    "result = cq.Workplane().polyline([(0, 0), (10, 10), (10, 0), (0, 10)]).close().extrude(5, clean=False)"
)
LIDLESS = f"result = cq.Solid.makeSolid(cq.Shell.makeShell({box()}.Faces()[1:]))"


def turned(axis, angle):
    return f"rotate((0, 0, 0), {axis}, {angle})"


def as_part(align):
    return {"kind": "part", "align": align}


@pytest.mark.parametrize(
    ("move", "faults", "summary", "fix"),
    [
        ("translate((5, 0, -2.5))", ["shifted"], "shifted by (5, 0, -2.5) mm", UNIT_BOX),
        (turned((1, 0, 0), -90), ["turned"], "turned by -90° about X", as_part("rigid")),
        ("scale(1 / 25.4)", ["wrong_unit"], "25.4 times too small, as if written in inches", UNIT_BOX),
        full_only(
            "scale(1000)", ["wrong_unit"], "1000 times too large, as if the reference were in m", UNIT_BOX
        ),
        full_only("scale(1.5)", ["scaled"], "1.5 times the size", UNIT_BOX),
        full_only("translate((0.2, 0, 0))", ["shifted"], "shifted by (0.2, 0, 0) mm", UNIT_BOX),
        full_only(
            f"{turned((1, 2, 2), 40)}.scale(2).translate((7, 0, 0))",
            ["turned", "scaled", "shifted"],
            "turned by 40° about (0.33, 0.67, 0.67), 2 times the size, and shifted by (7, 0, 0) mm",
            as_part("similar"),
        ),
    ],
)
def test_a_move_is_named_and_the_advice_works(local, move, faults, summary, fix):
    result = local.score(submission := shape(f"{BRACKET}.{move}", BRACKET))
    found = result.measured["misplacement"]
    assert (result.outcome, result.cause, found["faults"], found["fix"]) == (
        "partial",
        faults[0],
        faults,
        fix,
    )
    assert f"the shape is right, but it is {summary}" in result.detail
    assert result.reward == result.metrics["iou"] < 0.99
    moved_back = submission | {"completion": put_back(submission["completion"], found["placement"])}
    assert [each.outcome for each in local.score_many([submission | fix, moved_back])] == ["pass", "pass"]


def test_a_shifted_cube_says_more_than_its_iou(local):
    result = local.score(shape(SHIFTED_CUBE, drawing=True))
    assert (result.reward, result.drawing[:4]) == (0.333333, "<svg")
    assert result.detail == (
        "iou is 0.333333, wanted 0.99 or more; the shape is right, but it is shifted by (5, 0, 0) mm; "
        "it passes with align=unit-box"
    )


def test_a_pass_has_no_cause_but_keeps_what_a_higher_threshold_would_need(local):
    result = local.score(shape(SHIFTED_CUBE, threshold=0.3))
    assert (result.outcome, result.cause, result.measured["misplacement"]["iou"]) == ("pass", None, 1)


def test_no_advice_is_given_that_a_mesh_cannot_take(local):
    answer = f"{CUBE}.{turned((0, 0, 1), 30)}"
    result = local.score(shape(answer, stl(binary_stl(cube_triangles()))))
    assert result.detail.endswith("turned by 30° about Z; no alignment of a shape undoes that")


@pytest.mark.parametrize("kind", ["shape", full_only("part")])
@pytest.mark.parametrize(
    "change",
    [
        "mirror('XY')",
        "cut(cq.Solid.makeBox(2, 6, 20, (38, 0, 0)))",
        full_only("fuse(cq.Solid.makeBox(40, 6, 20)).clean()"),
        full_only("transformGeometry(cq.Matrix([[1.03, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]))"),
    ],
)
def test_a_wrong_shape_is_not_called_right(local, kind, change):
    reference = f"{BRACKET}.cut(cq.Solid.makeBox(6, 10, 10, (0, 15, 0)))"
    result = local.score(shape(f"{reference}.{change}.translate((3, 0, 0))", reference, kind=kind))
    assert (result.outcome, result.cause) == ("partial", None)
    assert "right" not in result.detail


def test_a_nearly_right_shape_is_told_its_move_and_what_is_left(local):
    answer = f"result = {box(z=9.8, at=(5, 0, 0))}"
    strict, lenient = local.score_many(shape(answer, threshold=each) for each in (0.99, 0.9))
    assert (strict.cause, lenient.cause) == (None, "shifted")
    assert strict.detail.endswith("shifted by (5, 0, -0.1) mm, but even in place its iou is only 0.98")
    assert "nearly right, but it is shifted by (5, 0, -0.1) mm; it passes with align=" in lenient.detail
    assert local.score(shape(answer, threshold=0.9, **UNIT_BOX)).outcome == "pass"


def test_a_turn_that_fits_a_little_better_is_not_blamed(local):
    [pair] = [row for row in shared_rows("cad/program-step-pairs.jsonl.gz") if row["id"] == "00536640"]
    answer = f"{pair['code']}\nresult = solid.val().scale(25.4)"
    assert local.score(shape(answer, {"step": pair["step"]}, threshold=0.9)).cause == "wrong_unit"


@pytest.mark.parametrize(
    ("move", "align", "cause", "needed"),
    [
        ("translate((0.1, 0, 0))", "none", "shifted", "translate"),
        full_only(turned((0, 0, 1), 90), "translate", "turned", "rigid"),
        full_only("scale(0.1)", "rigid", "wrong_unit", "similar"),
    ],
)
def test_a_part_is_told_the_strictest_alignment_that_passes_it(local, move, align, cause, needed):
    result = local.score(submission := shape(f"{BRACKET}.{move}", BRACKET, **as_part(align)))
    assert (result.outcome, result.cause) == ("partial", cause)
    assert result.measured["misplacement"]["fix"] == {"align": needed}
    assert f"it passes with align={needed}; " in result.detail
    assert local.score(submission | {"align": needed}).outcome == "pass"


def test_a_part_with_a_wrong_feature_is_not_called_right_though_its_shape_is(local):
    answer = f"{BRACKET.replace('Cylinder(3,', 'Cylinder(3.2,')}.translate((5, 0, 0))"
    results = local.score_many(shape(answer, BRACKET, kind=kind) for kind in ("shape", "part"))
    assert [result.cause for result in results] == ["shifted", None]


def test_real_parts_that_are_moved_are_named(local):
    for pair in sampled(shared_rows("cad/program-step-pairs.jsonl.gz")[:30], 2):
        result = local.score(shape(f"{pair['code']}\nresult = solid.translate((3, 0, 0))", pair["code"]))
        assert "is shifted by (3, 0, 0) mm" in result.detail, pair["id"]


@pytest.mark.parametrize(
    ("submission", "complaint"),
    [
        (shape(BOW_TIE), "a face's outline crosses itself"),
        (shape(LIDLESS), "is not closed"),
    ],
)
def test_a_solid_that_the_kernel_rejects_is_called_one(local, submission, complaint):
    result = local.score(submission)
    assert (result.reward, result.outcome, result.cause) == (0, "no_solid", "invalid_solid")
    assert result.detail.startswith("the part is a solid that the kernel rejects as invalid: ")
    assert complaint in result.detail


def test_parts_and_designs_gate_such_a_solid_and_say_so(local):
    for result in local.score_many([shape(BOW_TIE, kind="part"), design(BOW_TIE)]):
        assert (result.outcome, "valid" in result.detail) == ("gated", True)


@pytest.mark.parametrize("program", ["result = 1", f"{CUBE}.Faces()[0]"])
def test_what_is_no_solid_is_not_called_an_invalid_one(local, program):
    result = local.score(shape(program))
    assert (result.outcome, result.cause) == ("no_solid", None)


def test_one_answer_is_told_why(embedded, tmp_path):
    (answer := tmp_path / "answer.py").write_text(SHIFTED_CUBE)
    done = gaugeblock("score", answer, "--reference", CUBE_STEP, "--url", embedded.url)
    assert "Why: the shape is right, but it is shifted by (5, 0, 0) mm; it passes" in words(done.stdout)


@pytest.mark.full
def test_a_diagnosis_that_fails_costs_only_itself(monkeypatch):
    def lose_the_builder(verdict, explain, limits, jail):
        jail.builder.kill()
        raise Fault("the builder stopped")

    troubles = [
        (explanations, "_SECONDS", 0.0),
        (diagnosis, "_MISPLACEMENTS", "gaugeblock_workers.shape.compare"),  # which raises
        (diagnosis, "_MISPLACEMENTS", "gaugeblock_workers.absent"),  # which never reaches its jail
        (explanations, "explained", lose_the_builder),
    ]
    with contextlib.closing(ProgramSlot()) as slot:
        whole = scored(slot, shape(SHIFTED_CUBE))
        for count, trouble in enumerate(troubles, 1):
            with monkeypatch.context() as patch:
                patch.setattr(*trouble)
                result = scored(slot, shape(SHIFTED_CUBE))
            assert (result.cause, slot.events["failed_explanations"]) == (None, count)
            assert result.detail == "iou is 0.333333, wanted 0.99 or more"
            same = {"status", "reward", "outcome", "checks", "metrics", "fingerprint"}
            assert result.model_dump(include=same) == whole.model_dump(include=same)
        assert [scored(slot, shape(each)).cause for each in (HALF, SHIFTED_CUBE)] == [None, "shifted"]


def test_diagnoses_can_be_turned_off_and_no_reward_moves():
    with contextlib.closing(ProgramSlot()) as slot:
        slot.mend()
        results = [scored(slot, shape(SHIFTED_CUBE), Settings(diagnose=on).limits) for on in (True, False)]
    assert [(result.reward, result.cause) for result in results] == [(0.333333, "shifted"), (0.333333, None)]
