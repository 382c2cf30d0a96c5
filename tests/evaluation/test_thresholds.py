from pathlib import Path

import pytest

from gaugeblock_evaluation.stored import read_rows
from gaugeblock_evaluation.thresholds import rejudged
from tests.support.commands import gaugeblock
from tests.support.samples import roundtrip
from tests.support.shapes import CUBE, HALF, shape
from tests.support.stored import as_json, files, reported, stored_shape

SHIFTED, DRILLED = f"{CUBE}.translate((2, 0, 0))", f"{CUBE}.cut(cq.Solid.makeCylinder(0.1, 99, (2, 2, -50)))"
ROWS = [
    shape(answer, model=reward, reward=reward, tier=reward)
    for reward in ("continuous", "binary")
    for answer in (CUBE, HALF, SHIFTED, DRILLED, "1 / 0")
]


def test_a_threshold_gives_what_scoring_again_would(results_of):
    scored = {each: results_of(ROWS, "--threshold", each, name=str(each)) for each in (0.99, 0.5)}
    fields = {"reward", "outcome", "cause", "detail", "checks", "metrics", "measured", "threshold"}
    for stored, threshold in ((scored[0.99], 0.5), (scored[0.5], 0.99)):
        for row, real in zip(read_rows(stored), read_rows(scored[threshold]), strict=True):
            assert rejudged(row, threshold, stored).model_dump(include=fields) == real.model_dump(
                include=fields
            )
        again = as_json("report", stored, "--threshold", threshold)
        assert (
            again["kinds"]
            == as_json("report", scored[threshold])["kinds"]
            != as_json("report", stored)["kinds"]
        )


def test_a_misplaced_shape_is_counted_and_its_alignment_named(tmp_path):
    shifted = {"cause": "shifted", "measured": {"misplacement": {"fix": {"align": "unit-box"}}}}
    lines, notes = reported(*files(tmp_path, [stored_shape("m", 0, 0.5, **shifted), stored_shape("m", 1, 0)]))
    assert lines["m"]["mistakes"]["right shape, shifted"] == 1
    assert "1 of the 2 failed answers would pass if scored with --align unit" in notes


def test_results_of_the_first_release_are_judged_again():
    found = as_json("report", Path(__file__).parents[1] / "released" / "results.jsonl", "--threshold", 0.5)
    assert found["kinds"]["shape"]["models"][0]["figures"]["pass"] == 1
    assert "The other kinds stand as they were scored" in found["notes"][-1]


def test_other_kinds_have_no_threshold(results_of, tmp_path):
    paths = results_of([roundtrip()]), *files(tmp_path, [stored_shape("m", 0, kind="part")])
    done = gaugeblock("report", *paths, "--threshold", 0.5)
    assert (done.exit_code, done.stdout) == (1, "")
    assert (
        "only if it is exact; a part passes by its features: score it again with --tolerance" in done.stderr
    )


@pytest.mark.parametrize(("threshold", "code"), [("0", 2), ("90", 2), ("nan", 2), ("0.9", 1)])
def test_what_cannot_be_judged_is_refused(tmp_path, threshold, code):
    paths = files(tmp_path, [stored_shape("m", 0, measured=None)])
    assert gaugeblock("report", *paths, "--threshold", threshold).exit_code == code
