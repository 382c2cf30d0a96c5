import json

from tests.support.commands import gaugeblock, load_rows, words
from tests.support.parts import BRACKET, bracket
from tests.support.shapes import CUBE_STEP, HALF

ROWS = [
    {"model": "a", "completion": answer, "reference": {"code": BRACKET}}
    for answer in (BRACKET, bracket(bore=None), "1 / 0")
]


def test_one_answer_is_inspected(score, tmp_path):
    (answer := tmp_path / "answer.py").write_text(HALF)
    output = words(score(answer, "--reference", CUBE_STEP, "--kind", "part").output)
    assert "body 10 × 10 × 10" in output
    assert "(partial)" in output
    assert "(pass)" in score(answer, "--reference", CUBE_STEP, "--kind", "part", "--tolerance", 6).output


def test_rows_are_shapes_unless_told_and_both_are_reported(results_of):
    shapes, parts = results_of(ROWS), results_of(ROWS, "--kind", "part", name="parts")
    assert [row["kind"] for row in load_rows(shapes) + load_rows(parts)] == ["shape"] * 3 + ["part"] * 3
    kinds = json.loads(gaugeblock("report", shapes, parts, "--json").stdout)["kinds"]
    figures = kinds["part"]["models"][0]["figures"]
    assert (figures["pass"], figures["built"], figures["features_found"]) == (1 / 3, 2 / 3, (1 + 7 / 8) / 3)
    assert kinds["shape"]["models"][0]["figures"]["pass"] == 1 / 3
