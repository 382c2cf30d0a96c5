"""The plate rubric: gates and requirements, as pure functions of the facts and the spec."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from gaugeblock.results import Check
from gaugeblock.tasks.specs import CadScorer, PlateSpec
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


class Finding(NamedTuple):
    passed: bool
    measured: str
    wanted: str
    detail: str | None = None
    """Where "measured, wanted ..." would not read well."""

    def check(self, name: str) -> Check:
        check = Check.of(name, self.passed, self.measured, self.wanted)
        check.detail = self.detail or check.detail
        return check


def gates(facts: Facts, spec: PlateSpec) -> list[Check]:
    most_holes = 3 * spec.hole_count
    drilled = math.prod(facts.box.size) - sum(_disc(hole.diameter) * hole.depth for hole in facts.holes)
    findings = {
        "gate:single_solid": Finding(facts.solids == 1, str(facts.solids), "1 solid"),
        "gate:clean_solid": _clean_solid(facts),
        "gate:simple_through_holes": _through_holes(facts),
        "gate:hole_count_sane": Finding(
            len(facts.holes) <= most_holes, str(len(facts.holes)), f"at most {most_holes} holes"
        ),
        "gate:is_plate": _volume_near(facts.volume, drilled, _PLATE_SHARE),
    }
    return [finding.check(name) for name, finding in findings.items()]


def requirements(facts: Facts, spec: PlateSpec, rubric: Rubric) -> list[Check]:
    def near(measured: list[float], wanted: float, tolerance: float = rubric.length_tolerance) -> Finding:
        want = f"{_mm(wanted)} ± {tolerance}"
        if not measured:
            return Finding(False, "not measurable without a hole", want)
        worst = max(measured, key=lambda value: abs(value - wanted))
        return Finding(abs(worst - wanted) <= tolerance + rubric.slack, f"{_mm(worst)} mm", want)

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
        Finding(len(holes) == spec.hole_count, str(len(holes)), f"{spec.hole_count} holes"),
        near([hole.diameter for hole in holes], spec.hole_diameter, rubric.diameter_tolerance),
        _pattern(holes, spec, rubric),
        _volume_near(facts.volume, nominal, _MATERIAL_SHARE),
        near(margins, spec.edge_margin),
        near([box.mid_height], 0),
    ]
    if rubric.exact:
        findings.append(_unless(facts.other_feature, "no other feature", "a drilled box and nothing else"))
    return [finding.check(name) for name, finding in zip(REQUIREMENTS, findings, strict=False)]


def _unless(flaw: str | None, wanted: str, otherwise: str) -> Finding:
    return Finding(not flaw, flaw or otherwise, wanted, f"not met: {flaw}" if flaw else otherwise)


def _clean_solid(facts: Facts) -> Finding:
    if facts.valid and facts.shells != facts.solids:
        return Finding(False, f"{facts.shells} shells for {facts.solids} solid(s)", "one each, so no cavity")
    if facts.valid and facts.loose_items:
        return Finding(False, f"{facts.loose_items} loose shell(s), face(s), edge(s) or point(s)", "none")
    flaw = None if facts.valid else "the kernel finds the shape invalid"
    return _unless(flaw, "a valid solid", "valid, with no cavity and nothing loose")


def _through_holes(facts: Facts) -> Finding:
    def unless(flaw: str | None) -> Finding:
        return _unless(flaw, "plain through holes", "every hole is plain, open and goes through")

    if not facts.holes:
        return unless("there is no round hole along Z")
    diameters = Counter((round(hole.x, 3), round(hole.y, 3)) for hole in facts.holes)
    for hole in facts.holes:
        if diameters[round(hole.x, 3), round(hole.y, 3)] > 1:
            return unless(f"the hole at {_at(hole.x, hole.y)} has more than one diameter")
        if not hole.spans(facts.box):
            found = f"the hole at {_at(hole.x, hole.y)} is {_mm(hole.depth)} mm deep"
            wanted = f"all {_mm(facts.box.size[2])} mm"
            return Finding(False, found, wanted, f"not met: {found}, wanted {wanted}")
    blocked = facts.blocked_hole
    return unless(f"the hole at {_at(blocked.x, blocked.y)} is blocked" if blocked else None)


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
    wanted = f"at (±{_mm(x)}, ±{_mm(y)}) within {rubric.length_tolerance}"
    if served == len(centres) or not holes:
        return Finding(served == len(centres), f"{served} of {len(centres)} holes in place", wanted)
    found = ", ".join(_at(hole.x, hole.y) for hole in holes[:4]) + (", ..." if len(holes) > 4 else "")
    return Finding(False, f"{served} of {len(centres)} holes in place, found at {found}", wanted)


def _volume_near(volume: float, wanted: float, share: float) -> Finding:
    passed = wanted > 0 and abs(volume - wanted) <= share * wanted + _VOLUME_SLACK
    return Finding(passed, f"{volume:.6g} mm3", f"{wanted:.6g} ± {share:.0%}")


def _disc(diameter: float) -> float:
    return math.pi * diameter**2 / 4


def _mm(value: float) -> str:
    return f"{round(value, 6) + 0.0:.10g}"


def _at(x: float, y: float) -> str:
    return f"({_mm(x)}, {_mm(y)})"
