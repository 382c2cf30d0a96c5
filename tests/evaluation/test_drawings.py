"""Drawings from the command line, in results files and on the report's page."""

import base64
import re

import pytest

from gaugeblock import Client
from tests.support.commands import gaugeblock, load_rows, write_rows
from tests.support.drawings import BLUE, ORANGE, Drawing
from tests.support.parts import part
from tests.support.samples import TOO_THICK, cad, roundtrip
from tests.support.shapes import CUBE, CUBE_STEP, HALF, shape

ROWS = [
    cad(TOO_THICK, drawing="sheet-1.png"),
    shape(HALF, drawing=True),
    part(HALF, CUBE),
    part("1 / 0", CUBE, drawing="sheet-2.png"),
    roundtrip(drawing="sheet-3.png"),
]


def page_of(results):
    page = results.with_suffix(".html")
    assert gaugeblock("report", results, "--html", page).exit_code == 0
    return page.read_text()


def images(page):
    found = re.findall(r'<img [^>]*?src="data:image/svg\+xml;base64,([^"]*)"', page)
    return {base64.b64decode(image).decode() for image in found}


def test_one_answer_to_a_reference_is_drawn_or_its_file_says_why_not(score, tmp_path):
    answer, out = tmp_path / "answer.py", tmp_path / "part.svg"
    arguments = answer, "--reference", CUBE_STEP, "--kind", "part", "--drawing", out
    answer.write_text(HALF)
    assert "<svg" not in score(*arguments, "--json").stdout
    assert Drawing(out.read_text()).colours == {BLUE, ORANGE}
    answer.write_text("1 / 0")
    assert score(*arguments).exit_code == 0
    assert Drawing(out.read_text()).words == ["Nothing was built"]


def test_a_service_that_cannot_draw_still_gives_the_sketch_of_a_plate(score, tmp_path, monkeypatch):
    monkeypatch.setattr(Client, "info", lambda _: {"limits": {}})
    (answer := tmp_path / "answer.py").write_text(TOO_THICK)
    score(answer, "--spec", "plate-01", "--drawing", tmp_path / "part.svg")
    assert "Measured, filled: 80 × 60 × 9 mm, 4 drawn bore(s)" in (tmp_path / "part.svg").read_text()


def test_a_files_drawings_are_kept_and_shown(results_of):
    rows = load_rows(results := results_of(ROWS, "--drawings"))
    assert [row.get("input_drawing") for row in rows] == ["sheet-1.png", True, None, "sheet-2.png", None]
    assert [row["drawing"] for row in rows[3:]] == [None, "sheet-3.png"]
    page = page_of(results)
    drawings = {row["drawing"] for row in rows[:3]}
    assert drawings < images(page)
    references = re.findall('<section class="reference">.*?</section>', page, re.DOTALL)
    [cube] = set().union(*map(images, references))
    assert (images(page) - drawings, Drawing(cube).view("isometric") is not None) == ({cube}, True)
    assert ("Measured, filled" in page, "--drawings" in page, "img-src data:" in page) == (False, False, True)


def test_a_column_asks_for_nothing_and_the_page_does_without(results_of):
    rows = load_rows(results := results_of(ROWS))
    assert [(row["status"], row.get("drawing")) for row in rows] == [
        ("scored", r.get("drawing")) for r in ROWS
    ]
    page = page_of(results)
    assert (images(page), page.count("<svg"), page.count(HALF), "--drawings" in page) == (set(), 3, 4, True)


@pytest.mark.full
def test_scoring_results_again_leaves_no_stale_drawing(results_of):
    [drawn] = load_rows(results_of([shape(HALF)], "--drawings"))
    [again] = load_rows(results_of([drawn], "--align", "unit-box", name="again"))
    assert (again["drawing"], again["input_drawing"]) == (None, drawn["drawing"])


@pytest.mark.full
def test_a_run_resumes_only_with_the_same_choice(score, tmp_path):
    arguments = write_rows(tmp_path / "answers.jsonl", [shape(HALF)]), "--out", tmp_path / "out.jsonl"
    score(*arguments, "--drawings")
    assert "1 row(s) were kept" in score(*arguments, "--drawings").stderr
    assert "the options changed" in score(*arguments).stderr


def test_a_stored_svg_is_only_ever_an_image(results_of, tmp_path):
    [row] = load_rows(results_of([shape(HALF)], "--drawings"))
    forged = row["drawing"].replace("<g ", '"><script>alert(1)</script><g ')
    page = page_of(write_rows(tmp_path / "forged.jsonl", [row | {"drawing": forged}]))
    assert (forged in images(page), "script" in re.sub('base64,[^"]*', "", page)) == (True, False)


def test_cut_off_shapes_are_shown_and_leave_their_model_final(results_of):
    page = page_of(results_of([shape("```python\nresult = (", finish_reason="length")]))
    assert ("cut off <small>1 of 1" in page, "provisional" in page) == (True, False)
