"""What the drawings of each kind show."""

import re

import numpy as np
import pytest

from tests.support.drawings import BLUE, ORANGE, SVG, Drawing, chains, near, of_class
from tests.support.parts import bracket, part
from tests.support.samples import RIGHT, ROOT, TOO_THICK, cad, shared_rows
from tests.support.sampling import full_only
from tests.support.shapes import CUBE, CUBE_STEP, HALF, cube_triangles, shape, stl, text_stl, unseen

PLATE = (-40, -30, -3), (40, 30, 3)
TURNED = ".rotate((0, 0, 0), (1, 2, 3), 40).translate((5, 6, 7))"


@pytest.fixture
def draw(local):
    return lambda submission, *box: Drawing(local.score(submission | {"drawing": True}).drawing, *box)


def test_a_right_part_has_no_colour_and_its_hidden_edges_are_dashed(draw):
    drawing = draw(cad(), *PLATE)
    assert drawing.colours == set()
    assert {"X 80", "Y 60", "Z 6"} < set(drawing.words)
    [hidden], [visible] = (of_class(drawing.view("front"), name) for name in ("hidden", "visible"))
    assert (hidden.get("stroke-dasharray"), visible.get("stroke-dasharray")) == ("5 3", None)
    assert drawing.spans("front", [hidden]) == [near(x, -3, x, 3) for x in (-33.25, -26.75, 26.75, 33.25)]
    # From above, every hidden edge lies under a visible one.
    assert of_class(drawing.view("top"), "hidden") == []
    assert near(26.75, 16.75, 33.25, 23.25) in drawing.spans("top", of_class(drawing.view("top"), "visible"))


@pytest.mark.parametrize(
    ("kind", "align", "then"),
    [
        full_only("part", "none", ""),
        ("part", "rigid", TURNED),
        full_only("shape", "unit-box", ".translate((5, 6, 7)).val().scale(3)"),
        full_only("shape", "none", ""),
        full_only("part", "translate", ".translate((5, 6, 7))"),
        full_only("part", "similar", f"{TURNED}.val().scale(0.1)"),
    ],
)
def test_a_missing_hole_is_blue_and_in_its_place(draw, kind, align, then):
    drawing = draw(part(bracket(bore=None, then=then), kind=kind, align=align))
    assert drawing.colours == {BLUE}
    assert drawing.extent("top", BLUE) == near(6.75, 1.75, 13.25, 8.25)
    assert drawing.filled("front", "missing") == [near(6.75, 0, 13.25, 6)]
    assert drawing.filled("right", "missing") == [near(1.75, 0, 8.25, 6)]
    assert ("aligned" in drawing.words[-1]) == bool(then)


def test_a_plates_stray_pocket_is_orange_and_wide_holes_colour_only_themselves(draw):
    answer = RIGHT.replace("6.5", "7") + ".faces('>Z').workplane().rect(20, 10).cutBlind(-2)"
    drawing = draw(cad(answer), *PLATE)
    assert near(-10, -5, 10, 5) in drawing.filled("top", "stray")
    assert near(-10, 1, 10, 3) in drawing.filled("front", "stray")
    assert drawing.extent("top", BLUE) == near(-33.25, -23.25, 33.25, 23.25)
    assert [span for span in drawing.filled("top", "missing") if span[2] - span[0] > 7.5] == []


@pytest.mark.full
def test_a_surface_that_is_partly_stray_is_filled_to_the_faults_own_outline(draw):
    answer = "result = cq.Workplane().box(83, 36, 7).faces('>Z').workplane().rarray(57, 10, 2, 2).hole(11)"
    spec = {"length": 83, "width": 36, "thickness": 7, "hole_diameter": 11, "edge_margin": 7.5}
    drawing = draw(cad(answer, spec=spec), (-41.5, -18, -3.5), (41.5, 18, 3.5))
    assert pytest.approx((28.5, 5, 39.5, 16), abs=0.5) in drawing.filled("top", "stray")


@pytest.mark.full
def test_a_wrong_size_is_stated_and_only_the_nearer_fault_is_filled(draw):
    drawing = draw(cad(TOO_THICK), (-40, -30, -4.5), (40, 30, 4.5))
    assert [words for words in drawing.words if re.match("Z|wanted", words)] == ["Z 9", "wanted 6"]
    assert drawing.extent("front", BLUE) == near(-40, -3, 40, 3)
    assert near(-40, -30, 40, 30) in drawing.filled("top", "stray")
    assert [span for span in drawing.filled("top", "missing") if span[2] - span[0] > 7.5] == []


@pytest.mark.parametrize(
    "reference", [full_only(CUBE_STEP), stl(text_stl(cube_triangles()))], ids=["STEP", "STL"]
)
def test_a_file_can_be_the_reference(draw, reference):
    drawing = draw(shape(HALF, reference), (0, 0, 0), (10, 10, 5))
    assert drawing.filled("front", "missing") == [near(0, 5, 10, 10)]
    assert drawing.extent("front", ORANGE) == near(0, 5, 10, 5)


@pytest.mark.parametrize(("wanted", "said"), [("box(20, 20, 6.25)", "6.25"), ("sphere(10)", "≈20")])
@pytest.mark.full
def test_a_wanted_size_has_only_the_digits_that_are_known(draw, wanted, said):
    program = "result = cq.Workplane().{}.rotate((0, 0, 0), (0, 0, 1), 7)"
    assert f"wanted {said}" in draw(part(HALF, program.format(wanted), tolerance=0.1)).words


@pytest.mark.full
def test_a_fault_too_small_to_see_is_ringed(draw):
    drawing = draw(part(bracket(".cut(W().center(20, -5).circle(0.25).extrude(9))")))
    [ring] = of_class(*drawing.marks("top", ORANGE), "ring")
    assert tuple(drawing.in_mm("top", [ring.get("cx"), ring.get("cy")])) == near(20, -5)


@pytest.mark.full
def test_a_body_that_its_location_turns_has_a_straight_outline(draw):
    lying = "cq.Solid.makeCylinder(5, 40).moved(cq.Location((0, 0, 0), (0, 1, 0), 90))"
    program = f"result = cq.Compound.makeCompound([{lying}])"
    drawing = draw(shape(program, program), (0, -5, -5), (40, 5, 5))
    for view in ("top", "front"):
        [outline] = of_class(drawing.view(view), "visible")
        x, y = drawing.in_mm(view, np.concatenate(list(chains(outline)))).T
        assert {*zip(x.round(), y.round(), strict=True)} == {(0, -5), (0, 5), (40, -5), (40, 5)}


@pytest.mark.full
def test_a_face_that_crosses_itself_still_has_its_edges(draw):
    bow_tie = "result = cq.Workplane().polyline([(0, 0), (10, 10), (10, 0), (0, 14)]).close().extrude(5)"
    drawing = draw(part(bow_tie), (0, 0, 0), (10, 14, 5))
    assert drawing.spans("top", of_class(drawing.view("top"), "visible")) == [near(0, 0, 10, 14)]


def test_the_same_part_gives_the_same_drawing(local):
    first, second = (local.score(part(unseen(bracket(boss=12)), drawing=True)) for _ in range(2))
    assert not second.cached
    assert first.drawing
    assert first.drawing == second.drawing


def test_the_picture_in_the_docs_is_what_its_programs_give(draw):
    wanted, built = re.findall(r"```python\n(.*?)```", (ROOT / "docs/drawings.md").read_text(), re.DOTALL)[
        -2:
    ]
    box = (-40, -25, 0), (40, 25, 52)
    made, kept = (
        draw(part(wanted + built, wanted, tolerance=0.1), *box),
        Drawing((ROOT / "docs/part.svg").read_text(), *box),
    )
    assert (made.words, made.colours) == (kept.words, {BLUE, ORANGE})
    for colour in made.colours:
        assert made.extent("front", colour) == near(*kept.extent("front", colour))
    assert kept.root.find(f"{SVG}rect").get("fill") == "#fff"  # for dark pages


@pytest.mark.full
@pytest.mark.parametrize("scale", [2e-4, 30])
def test_a_part_of_any_size_is_drawn_alike(draw, scale):
    then = f".val().scale({scale})"
    drawing = draw(part(bracket(then, bore=None), bracket(then)))
    assert drawing.extent("top", BLUE) == near(6.75, 1.75, 13.25, 8.25)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["part", "shape"])
def test_real_parts_that_pass_have_no_colour(local, kind):
    rows = shared_rows("cad/program-step-pairs.jsonl.gz")[::5]
    results = local.score_many(
        part(row["code"], row["code"], kind=kind, drawing=True, id=row["id"]) for row in rows
    )
    passed = [result for result in results if result.outcome == "pass"]
    assert len(passed) > 0.9 * len(rows)
    assert [result.id for result in passed if Drawing(result.drawing).colours] == []


@pytest.mark.parametrize("kind", ["shape", full_only("part")])
def test_a_drawing_carries_the_reference_alone(draw, kind):
    [alone] = draw(part(f"{HALF}.translate((30, 0, 0))", CUBE, kind=kind)).root.findall(f"{SVG}symbol")
    [edges] = of_class(alone[0], "visible")
    lines = list(chains(edges))
    # A cube shows nine equal edges, each half as long as the picture is high.
    length = sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines)
    assert length / np.ptp(np.concatenate(lines)[:, 1]) == pytest.approx(4.5, abs=0.1)
