"""Overlays, as a judge asks for them, and drawings that fail."""

import os
import signal
from unittest import mock

import pytest

from gaugeblock.submissions import parse_submission
from gaugeblock_workers.drawing import drafting
from gaugeblock_workers.drawing.scene import Box, Cylinder, Overlay, Point, Polylines, Scene, Triangles
from gaugeblock_workers.drawing.svg import TONES
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.plate import scoring
from gaugeblock_workers.sandbox.channel import request_frame
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.slot import ProgramSlot
from tests.support.drawings import CRIMSON, GREEN, SVG, Drawing, near, of_class
from tests.support.samples import TOO_THICK, cad
from tests.support.sampling import full_only
from tests.support.shapes import cube_triangles

PLATE = (-40, -30, -4.5), (40, 30, 4.5)
CORNERS = [corner for triangle in cube_triangles(10, (5, 6, 7)) for corner in triangle]


@pytest.fixture(scope="module")
def slot():
    (slot := ProgramSlot()).mend()
    yield slot
    slot.close()


def run(slot, drawing=True, **limits):
    return slot.run(job_for(parse_submission(cad(TOO_THICK, drawing=drawing)), Limits(**limits)))


@pytest.fixture
def overlaid(slot, monkeypatch):
    """The result of a judge that shows these overlays."""

    def result(*overlays):
        monkeypatch.setattr(scoring, "Scene", lambda brep, wanted: Scene(brep, overlays))
        return run(slot)

    return result


@pytest.mark.parametrize(
    ("body", "top", "front"),
    [
        (Box((30, 0, 0), (60, 10, 20)), (30, 0, 60, 10), (30, 0, 60, 20)),
        (Cylinder((-20, 5, 0), (10, 5, 0), 6), (-20, 2, 10, 8), (-20, -3, 10, 3)),
        (Triangles(CORNERS, [(n, n + 1, n + 2) for n in range(0, 36, 3)]), (5, 6, 15, 16), (5, 7, 15, 17)),
    ],
    ids=["box", "cylinder", "mesh"],
)
def test_a_region_is_shown_through_the_part_and_beyond_it(overlaid, body, top, front):
    drawing = Drawing(overlaid(Overlay(body, "region", "Keep out")).drawing, *PLATE)
    assert (drawing.extent("top", GREEN), drawing.extent("front", GREEN)) == (near(*top), near(*front))
    assert (drawing.filled("top", "region"), drawing.filled("front", "region")) == (
        [near(*top)],
        [near(*front)],
    )
    assert "Keep out" in drawing.words


def test_a_line_is_dashed_where_the_part_hides_it(overlaid):
    drawing = Drawing(overlaid(Overlay(Polylines([[(0, 0, -20), (0, 0, 4.5)]]), "failed")).drawing, *PLATE)
    [line] = drawing.marks("front", CRIMSON)
    [hidden], visible = of_class(line, "hidden"), of_class(line, "visible")
    assert hidden.get("stroke-dasharray")
    assert drawing.spans("front", [hidden])[0] == pytest.approx((0, -4.5, 0, 4.5), abs=0.8)
    assert drawing.spans("front", visible)[0] == pytest.approx((0, -20, 0, -4.5), abs=0.8)


def test_points_are_marked_and_hostile_names_stay_text(overlaid):
    label, legend = "</text><script>a()</script>]]>&x;", '"><image href="x" onerror="a()"/> ⌀\0\ud800\u202e.'
    points = [Point((12, -7, 4.5), label), Point((-20, 9, 0))]
    drawing = Drawing(overlaid(*(Overlay(point, "failed", legend) for point in points)).drawing, *PLATE)
    dots = [group.find(f"{SVG}circle") for group in drawing.marks("top", CRIMSON)]
    places = [tuple(drawing.in_mm("top", [dot.get("cx"), dot.get("cy")])) for dot in dots]
    assert places == [near(12, -7), near(-20, 9)]
    assert label in drawing.words
    assert drawing.words.count('"><image href="x" onerror="a()"/> ⌀   .') == 1
    tags = {element.tag.removeprefix(SVG) for element in drawing.root.iter()}
    assert tags == {"svg", "title", "rect", "g", "path", "circle", "text"}


def test_overlays_with_nothing_in_them_do_not_cost_the_drawing(overlaid):
    empty = [Box((1, 1, 1), (1, 1, 1)), Cylinder((0, 0, 0), (0, 0, 0), 1), Triangles([], []), Polylines([])]
    assert "Z 9" in Drawing(overlaid(*(Overlay(each, "region") for each in empty)).drawing).words


@pytest.mark.full
def test_a_drawing_that_is_too_large_gives_up_its_shading_and_then_its_hidden_edges(slot, monkeypatch):
    drawings = [run(slot).drawing]
    for _ in range(2):
        monkeypatch.setattr(drafting, "MAX_DRAWING_BYTES", len(drawings[-1]) - 1)
        drawings.append(run(slot).drawing)
    assert [TONES[0] in drawing for drawing in drawings] == [True, False, False]
    assert [bool(of_class(Drawing(drawing).view("front"), "hidden")) for drawing in drawings] == [
        True,
        True,
        False,
    ]
    assert "Hidden edges are left out" in drawings[-1]


def run_out_of_time(slot, overlaid, monkeypatch):
    return run(slot, draw_timeout=1e-6)


def raise_in_the_jail(slot, overlaid, monkeypatch):
    return overlaid(Overlay(Triangles([], [(0, 1, 2)]), "region"))


def raise_in_the_slot(slot, overlaid, monkeypatch):
    return overlaid(Overlay(object(), "region"))


def outgrow_the_limit(slot, overlaid, monkeypatch):
    monkeypatch.setattr(drafting, "MAX_DRAWING_BYTES", 100)
    return run(slot)


def crash(slot, overlaid, monkeypatch):
    inspector = Jail._inspector

    def doomed(jail, module, limits):
        fork = inspector(jail, module, limits)
        if "drawing" in module:
            fork.exchange(request_frame({}), 10)  # once it has answered, it is in its jail
            os.kill(fork._pid, signal.SIGSEGV)
        return fork

    monkeypatch.setattr(Jail, "_inspector", doomed)
    return run(slot)


@pytest.mark.parametrize(
    ("fail", "logged"),
    [
        (raise_in_the_slot, "__dict__"),
        (run_out_of_time, "draw_timeout sets the limit"),
        full_only(raise_in_the_jail, "IndexError"),
        full_only(outgrow_the_limit, "over 100 bytes"),
        full_only(crash, "crashed"),
    ],
)
def test_a_failed_drawing_moves_nothing_and_runs_no_known_answer(
    slot, overlaid, monkeypatch, caplog, fail, logged
):
    plain, failed = run(slot, drawing=False), slot.events["failed_drawings"]
    with mock.patch.object(Jail, "build_answer", autospec=True, side_effect=Jail.build_answer) as build:
        result = fail(slot, overlaid, monkeypatch)
        assert run(slot, drawing=False).reward == plain.reward == 0.8889
    assert build.call_count == 2
    assert result.model_dump(exclude={"timing"}) == plain.model_dump(exclude={"timing"})
    assert slot.events["failed_drawings"] == failed + 1
    assert logged in caplog.records[-1].trouble
