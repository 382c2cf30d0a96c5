"""The rubric, on facts alone."""

import math
from dataclasses import replace

import pytest

from gaugeblock import PlateSpec
from gaugeblock_workers.plate.facts import Bore, Box, Facts
from gaugeblock_workers.plate.scoring import judge
from tests.support.samples import SPEC

PLATE = PlateSpec(**SPEC)


def facts(size=(80, 60, 6), centres=PLATE.hole_centres, diameter=6.5, **changes):
    half = tuple(side / 2 for side in size)
    holes = [Bore(x, y, diameter, -half[2], half[2], size[2], 1, 1.0) for x, y in centres]
    volume = math.prod(size) - len(holes) * math.pi * diameter**2 / 4 * size[2]
    box = Box(tuple(-side for side in half), half, size)
    return replace(Facts(box, volume, 1, 1, 0, True, holes, None, [], 0, None), **changes)


def test_detail_gives_measured_against_wanted():
    result = judge(facts(size=(80, 60, 9)), PLATE, "0.4.0")
    assert (result.reward, result.outcome) == (0.8889, "partial")
    assert result.detail == "R3:thickness is 9 mm, wanted 6 ± 0.5"


@pytest.mark.parametrize(
    ("scorer", "thickness", "passed"),
    [("0.4.0", 6.5, True), ("0.4.0", 6.5001, False), ("0.5.0", 6.1, True), ("0.5.0", 6.10000001, False)],
)
def test_limits_are_inclusive(scorer, thickness, passed):
    assert judge(facts(size=(80, 60, thickness)), PLATE, scorer).metrics["m_R3_thickness"] == passed


def test_one_hole_serves_two_centres_only_under_the_older_scorer():
    tight = PlateSpec(length=2.15, width=60, thickness=6, hole_diameter=0.1, edge_margin=1)
    part = facts(size=(2.15, 60, 6), centres=[(0, 29), (0, -29)], diameter=0.1)
    assert judge(part, tight, "0.4.0").metrics["m_R5_hole_pattern"] == 1
    assert judge(part, tight, "0.5.0").metrics["m_R5_hole_pattern"] == 0


def test_a_gated_part_gets_the_floor_but_keeps_its_requirement_metrics():
    result = judge(facts(valid=False), PLATE, "0.4.0")
    assert (result.reward, result.outcome, result.failed_checks) == (0.05, "gated", ["gate:clean_solid"])
    assert (result.metrics["gates_passed"], result.metrics["m_R1_length"]) == (0, 1)


def test_the_ninth_requirement_is_always_zero_under_the_older_scorer():
    assert judge(facts(), PLATE, "0.4.0").metrics["m_R9_no_other_features"] == 0
    assert judge(facts(), PLATE, "0.5.0").metrics["m_R9_no_other_features"] == 1


def test_a_verdict_stays_small_however_many_holes_there_are():
    result = judge(facts(centres=[(x / 100, 0) for x in range(3000)], diameter=0.001), PLATE, "0.5.0")
    assert result.measured["hole_count"] == 3000
    assert len(result.model_dump_json()) < 8000
