"""The plate rubric: gates and requirements, as pure functions of the facts and the spec."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

from gaugeblock.results import Check
from gaugeblock.submissions import CadScorer
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock_workers.plate.facts import Bore, Facts


@dataclass(frozen=True)
class Rubric:
    length_tolerance: float
    diameter_tolerance: float
    slack: float
    exact: bool
    """Measures without rounding, lets a hole serve one centre only, and forbids other features."""


RUBRICS: dict[CadScorer, Rubric] = {
    "0.4.0": Rubric(length_tolerance=0.5, diameter_tolerance=0.2, slack=1e-6, exact=False),
    "0.5.0": Rubric(length_tolerance=0.1, diameter_tolerance=0.1, slack=1e-9, exact=True),
}
REQUIREMENTS = (
    "R1:length",
    "R2:width",
    "R3:thickness",
    "R4a:hole_count",
    "R4b:hole_diameter",
    "R5:hole_pattern",
    "R6:material",
    "R7:edge_margin",
    "R8:z_datum",
    "R9:no_other_features",
)
_MATERIAL_SHARE, _PLATE_SHARE, _VOLUME_SLACK = 0.03, 0.12, 1e-6

Finding = tuple[bool, str]


def gates(facts: Facts, spec: PlateSpec) -> list[Check]:
    most_holes = 3 * spec.hole_count
    drilled = math.prod(facts.box.size) - sum(_disc(hole.diameter) * hole.depth for hole in facts.holes)
    findings = {
        "gate:single_solid": (facts.solids == 1, f"{facts.solids}, wanted 1 solid"),
        "gate:clean_solid": _clean_solid(facts),
        "gate:simple_through_holes": _through_holes(facts),
        "gate:hole_count_sane": (
            len(facts.holes) <= most_holes,
            f"{len(facts.holes)}, wanted at most {most_holes} holes",
        ),
        "gate:is_plate": _volume_near(facts.volume, drilled, _PLATE_SHARE),
    }
    return [Check(name=name, passed=passed, detail=detail) for name, (passed, detail) in findings.items()]


def requirements(facts: Facts, spec: PlateSpec, rubric: Rubric) -> list[Check]:
    def near(measured: list[float], wanted: float, tolerance: float = rubric.length_tolerance) -> Finding:
        want = f"wanted {_mm(wanted)} ± {tolerance}"
        if not measured:
            return False, f"not measurable without a hole, {want}"
        worst = max(measured, key=lambda value: abs(value - wanted))
        return abs(worst - wanted) <= tolerance + rubric.slack, f"{_mm(worst)} mm, {want}"

    box, holes = facts.box, facts.holes
    length, width, thickness = box.size
    nominal = length * width * thickness - spec.hole_count * _disc(spec.hole_diameter) * thickness
    margins = [
        min(centre - box.low[axis], box.high[axis] - centre)
        for hole in holes
        for axis, centre in enumerate((hole.x, hole.y))
    ]
    findings = [
        near([length], spec.length),
        near([width], spec.width),
        near([thickness], spec.thickness),
        (len(holes) == spec.hole_count, f"{len(holes)}, wanted {spec.hole_count} holes"),
        near([hole.diameter for hole in holes], spec.hole_diameter, rubric.diameter_tolerance),
        _pattern(holes, spec, rubric),
        _volume_near(facts.volume, nominal, _MATERIAL_SHARE),
        near(margins, spec.edge_margin),
        near([box.mid_height], 0),
    ]
    if rubric.exact:
        unmet = facts.other_feature
        findings.append((unmet is None, f"not met: {unmet}" if unmet else "a drilled box and nothing else"))
    return [
        Check(name=name, passed=passed, detail=detail)
        for name, (passed, detail) in zip(REQUIREMENTS, findings, strict=False)
    ]


def _clean_solid(facts: Facts) -> Finding:
    if not facts.valid:
        return False, "not met: the kernel finds the shape invalid"
    if facts.shells != facts.solids:
        return False, f"{facts.shells} shells for {facts.solids} solid(s), wanted one each, so no cavity"
    if facts.loose_items:
        return False, f"{facts.loose_items} loose shell(s), face(s), edge(s) or point(s), wanted none"
    return True, "valid, with no cavity and nothing loose"


def _through_holes(facts: Facts) -> Finding:
    if not facts.holes:
        return False, "not met: there is no round hole along Z"
    diameters = Counter((round(hole.x, 3), round(hole.y, 3)) for hole in facts.holes)
    for hole in facts.holes:
        if diameters[round(hole.x, 3), round(hole.y, 3)] > 1:
            return False, f"not met: the hole at {_at(hole.x, hole.y)} has more than one diameter"
        if not hole.spans(facts.box):
            depth = f"{_mm(hole.depth)} mm deep, wanted all {_mm(facts.box.size[2])} mm"
            return False, f"not met: the hole at {_at(hole.x, hole.y)} is {depth}"
    if blocked := facts.blocked_hole:
        return False, f"not met: the hole at {_at(blocked.x, blocked.y)} is blocked"
    return True, "every hole is plain, open and goes through"


def _pattern(holes: list[Bore], spec: PlateSpec, rubric: Rubric) -> Finding:
    reach = rubric.length_tolerance + rubric.slack
    centres = [(round(x, 2), round(y, 2)) for x, y in spec.hole_centres]
    nearby = [
        {index for index, hole in enumerate(holes) if math.dist((hole.x, hole.y), centre) <= reach}
        for centre in centres
    ]
    served = sum(map(bool, nearby))
    if rubric.exact:
        # The size of a maximum matching, by Hall's theorem.
        served = len(centres) - max(
            size - len(set().union(*group))
            for size in range(len(centres) + 1)
            for group in itertools.combinations(nearby, size)
        )
    x, y = centres[-1]
    wanted = f"wanted at (±{_mm(x)}, ±{_mm(y)}) within {rubric.length_tolerance}"
    if served == len(centres) or not holes:
        return served == len(centres), f"{served} of {len(centres)} holes in place, {wanted}"
    found = ", ".join(_at(hole.x, hole.y) for hole in holes[:4]) + (", ..." if len(holes) > 4 else "")
    return False, f"{served} of {len(centres)} holes in place, found at {found}, {wanted}"


def _volume_near(volume: float, wanted: float, share: float) -> Finding:
    passed = wanted > 0 and abs(volume - wanted) <= share * wanted + _VOLUME_SLACK
    return passed, f"{volume:.6g} mm3, wanted {wanted:.6g} ± {share:.0%}"


def _disc(diameter: float) -> float:
    return math.pi * diameter**2 / 4


def _mm(value: float) -> str:
    return f"{round(value, 6) + 0.0:.10g}"


def _at(x: float, y: float) -> str:
    return f"({_mm(x)}, {_mm(y)})"
