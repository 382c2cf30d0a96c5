import json
import shutil

import pytest

from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.samples import RIGHT
from tests.support.shapes import CUBE, CUBE_STEP, HALF

ROWS = [
    {"model": "a", "completion": CUBE, "reference": "parts/cube.step"},
    {"model": "a", "completion": HALF, "reference": {"code": CUBE, "step": None}},
    {"model": "a", "completion": "1 / 0", "reference": json.dumps({"code": CUBE})},
    {"model": "a", "completion": CUBE, "reference": "parts/missing.step"},
    {"model": "a", "completion": CUBE, "reference": {"step": "hello"}},
]


@pytest.fixture(autouse=True)
def _parts(tmp_path):
    (tmp_path / "parts").mkdir()
    shutil.copy(CUBE_STEP, tmp_path / "parts")


def test_one_answer_is_inspected(score, tmp_path):
    (answer := tmp_path / "answer.py").write_text(HALF)
    output = words(score(answer, "--reference", CUBE_STEP).output)
    assert "iou 0.5 0.99 or more FAIL" in output
    assert "volume_ratio 0.5 Reward 0.5 (partial)" in output
    assert "(pass)" in score(answer, "--reference", CUBE_STEP, "--threshold", 0.5).output
    assert "threshold: " in score(answer, "--reference", CUBE_STEP, "--threshold", 99).output
    assert "cannot read no.stl" in score(answer, "--reference", "no.stl").output


def test_rows_are_scored_and_reported(results_of, tmp_path):
    results = results_of(ROWS)
    assert [row["reward"] for row in load_rows(results)] == [1, 0.5, 0, None, None]
    assert [row["reference"] for row in load_rows(results)] == [row["reference"] for row in ROWS]

    [line] = json.loads(gaugeblock("report", results, "--json").stdout)["kinds"]["shape"]["models"]
    wanted = {"pass": 1 / 3, "built": 2 / 3, "valid": 2 / 3, "topology_matches": 2 / 3, "iou": 0.5}
    assert line["figures"] == wanted | {"median_chamfer": load_rows(results)[1]["metrics"]["chamfer"]}
    shown = gaugeblock("report", results, "--html", page := tmp_path / "page.html").output
    assert "a * 33.3% 66.7% 66.7% 66.7% 0.500" in words(shown)
    assert "<td>0.500</td>" in page.read_text()


def test_results_under_other_rules_are_not_mixed(results_of):
    placed, aligned = results_of(ROWS[:2]), results_of(ROWS[:2], "--align", "unit-box", name="aligned")
    assert "one --align" in words(gaugeblock("report", placed, aligned).output)


def test_rows_may_have_thresholds_of_their_own(results_of):
    results = results_of([ROWS[0], ROWS[1] | {"threshold": 0.5}])
    assert "threshold varies" in gaugeblock("report", results).output


def test_the_reference_is_never_written_over(score, tmp_path):
    answers, part = write_rows(tmp_path / "answers.jsonl", ROWS[:1]), tmp_path / "parts" / "cube.step"
    assert score(answers, "--reference", part, "--out", part, "--overwrite").exit_code == 1
    assert part.read_bytes() == CUBE_STEP.read_bytes()


def test_flags_reach_rows_but_a_spec_still_makes_a_plate(results_of):
    rows = [{"completion": HALF}, {"completion": RIGHT, "spec": "plate-01", "reference": "a model answer"}]
    results = load_rows(results_of(rows, "--reference", CUBE_STEP, "--reward", "binary", "--threshold", 0.5))
    assert [(row["kind"], row["reward"]) for row in results] == [("shape", 1), ("cad", 1)]


def test_a_resume_notices_a_changed_reference_file(score, tmp_path):
    answers, out = write_rows(tmp_path / "answers.jsonl", ROWS[:1]), tmp_path / "out.jsonl"
    assert score(answers, "--out", out).exit_code == 0
    assert "1 row(s) were kept" in score(answers, "--out", out).output
    (tmp_path / "parts" / "cube.step").write_text(CUBE_STEP.read_text().replace("MILLI", "CENTI"))
    assert "changed" in score(answers, "--out", out).output
