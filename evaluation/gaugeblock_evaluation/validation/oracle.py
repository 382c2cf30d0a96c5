"""What a part should score, by arithmetic on its parameters.

It shares no code with the scorer, not even a tolerance: a mistake made there is not repeated here.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from gaugeblock_evaluation.validation.parts import Hole, Part, Target

Verdict: TypeAlias = bool | None
"""Whether a check passes. None is too close to call."""


class _Standard(NamedTuple):
    length: float
    diameter: float
    forbids_features: bool


_STANDARDS = {"0.4.0": _Standard(0.5, 0.2, False), "0.5.0": _Standard(0.1, 0.1, True)}
_AT_THE_LIMIT, _TOO_CLOSE_MM, _TOO_CLOSE_SHARE = 1e-9, 0.02, 0.02


@dataclass(frozen=True)
class Expectation:
    verdicts: dict[str, Verdict]

    @property
    def failed(self) -> list[str]:
        return [name for name, passes in self.verdicts.items() if passes is False]

    @property
    def right(self) -> Verdict:
        return _all(*self.verdicts.values())

    def agrees_with(self, failed: list[str]) -> bool:
        return all(passes in (None, name not in failed) for name, passes in self.verdicts.items())


def expect(part: Part, target: Target, suite: str) -> Expectation:
    standard = _STANDARDS[suite]
    holes = [hole for hole in part.holes if min(_margins(hole, part)) > hole.diameter / 2]
    blind = any(hole.depth is not None for hole in holes)
    block = part.length * part.width * part.thickness
    volume = _volume(part)
    gates = Expectation(
        {
            "gate:single_solid": True,
            "gate:clean_solid": part.feature != "sealed cavity",
            "gate:simple_through_holes": bool(holes) and not blind,
            "gate:hole_count_sane": len(holes) <= 12,
            "gate:is_plate": _share(volume, block - sum(_drilled(hole, part) for hole in holes), 0.12),
        }
    )
    if gates.failed:
        return gates

    def near(error: float) -> Verdict:
        return _within(error, standard.length, _TOO_CLOSE_MM)

    wanted = target.part().holes
    misses = [min(math.hypot(hole.x - goal.x, hole.y - goal.y) for hole in holes) for goal in wanted]
    requirements = {
        "R1:length": near(part.length - target.length),
        "R2:width": near(part.width - target.width),
        "R3:thickness": near(part.thickness - target.thickness),
        "R4a:hole_count": len(holes) == len(wanted),
        "R4b:hole_diameter": _all(
            *(_within(hole.diameter - target.diameter, standard.diameter, _TOO_CLOSE_MM) for hole in holes)
        ),
        "R5:hole_pattern": _all(*map(near, misses)),
        "R6:material": _share(volume, block - sum(_drilled(goal, part) for goal in wanted), 0.03),
        "R7:edge_margin": _all(
            *(near(gap - target.margin) for hole in holes for gap in _margins(hole, part))
        ),
        "R8:z_datum": near(part.centre_z),
    }
    if standard.forbids_features:
        requirements["R9:no_other_features"] = part.feature is None and len(holes) == len(part.holes)
    return Expectation(gates.verdicts | requirements)


def _margins(hole: Hole, part: Part) -> tuple[float, float]:
    return part.length / 2 - abs(hole.x - part.centre_x), part.width / 2 - abs(hole.y)


def _drilled(hole: Hole, part: Part) -> float:
    return math.pi * (hole.diameter / 2) ** 2 * (hole.depth or part.thickness)


def _volume(part: Part) -> float | None:
    """None where a feature's volume is not worked out."""
    if part.feature not in (None, "corner fillets"):
        return None
    outline = part.length * part.width - (4 - math.pi) * part.corner_size**2
    volume = outline * part.thickness - sum(_drilled(hole, part) for hole in part.holes)
    for hole in part.holes:
        radius, gap = hole.diameter / 2, min(_margins(hole, part))
        if gap < radius:  # the segment beyond the edge removed nothing
            segment = radius**2 * math.acos(gap / radius) - gap * math.sqrt(radius**2 - gap**2)
            volume += segment * part.thickness
    return volume


def _share(volume: float | None, wanted: float, share: float) -> Verdict:
    band = share * wanted
    return None if volume is None else _within(volume - wanted, band, _TOO_CLOSE_SHARE * band)


def _within(error: float, limit: float, too_close: float) -> Verdict:
    beyond = abs(error) - limit
    if abs(beyond) <= _AT_THE_LIMIT:
        return True
    return None if abs(beyond) < too_close else beyond < 0


def _all(*verdicts: Verdict) -> Verdict:
    return False if False in verdicts else None if None in verdicts else True
