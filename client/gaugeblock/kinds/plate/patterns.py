"""Naming what went wrong with a built part's holes."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.tasks.specs import PlateSpec

Point: TypeAlias = tuple[float, float]

_EQUAL_MM = 0.5 + 1e-6
# A change order may move a diameter by just 0.5, which must not count as staying the same.
_EQUAL_DIAMETER_MM = 0.25
_COMMENT = re.compile(r"#.*")
_DRILL = re.compile(r"\.(?:hole|cboreHole|cskHole|cutThruAll)\(")
_LOOP = re.compile(r"^[ \t]*+for\b", re.MULTILINE)
_MOVE = re.compile(r"\.(?:center|move|moveTo|pushPoints|transformed|rarray|polarArray|vertices)\(|origin ?=")
_RECT = re.compile(r"\.rect\(\s*+(\d++\.?\d*+)\s*+,\s*+(\d++\.?\d*+)\s*+[,)]")
_FROM_A_CORNER = re.compile(r"centered ?= ?\(?False|\(0(?:\.0)?, ?0(?:\.0)?\)")


def change_order_mistake(part: Measured, code: str, spec: PlateSpec, earlier: PlateSpec) -> str | None:
    def has_body_of(plate: PlateSpec) -> bool:
        return _equal(part.size, plate.dimensions[:3])

    def has_diameter_of(plate: PlateSpec) -> bool:
        return all(abs(bore.diameter - plate.hole_diameter) <= _EQUAL_DIAMETER_MM for bore in part.bores)

    spread = [max(axis) - min(axis) for axis in zip(*_positions(part), strict=True)]
    old_spread = bool(spread) and _equal(spread, earlier.pitches)
    if (
        old_spread
        and has_body_of(earlier)
        and has_diameter_of(earlier)
        and not (has_body_of(spec) and has_diameter_of(spec))
    ):
        return "change order ignored"
    old_rect = any(
        _equal(map(float, sides), earlier.pitches) for sides in _RECT.findall(_COMMENT.sub("", code))
    )
    if has_body_of(spec) and not _equal(earlier.pitches, spec.pitches) and (old_spread or old_rect):
        return "change not propagated to pitch"
    return None


def pattern_mistake(part: Measured, code: str, spec: PlateSpec) -> str | None:
    """None if every hole is at a wanted position."""
    code, positions = _COMMENT.sub("", code), _positions(part)
    only_the_origin = len(positions) == 1 and _equal(positions[0], (0, 0))
    if (len(positions) == 1 or (part.side_bores and not positions)) and _drills_in_place(code):
        return "holes stacked at one point"
    if only_the_origin and ".rect(" in code and ".vertices(" not in code:
        return "holes stacked at one point"
    if not positions:
        return "holes drilled along the wrong axis" if part.side_bores else "no holes"
    if only_the_origin:
        return "pattern anchored at a corner" if _FROM_A_CORNER.search(code) else "holes misplaced (other)"
    return _misplacement(positions, spec)


def _misplacement(positions: list[Point], spec: PlateSpec) -> str | None:
    def on(axis: int, stops: Sequence[float]) -> bool:
        return all(any(_equal([position[axis]], [stop]) for stop in stops) for position in positions)

    def centred(spacing: float) -> Point:
        return -spacing / 2, spacing / 2

    pitches = spec.pitches
    right = [on(axis, centred(pitch)) for axis, pitch in enumerate(pitches)]
    if all(right):
        return None
    grids: dict[str, list[Point]] = {
        "pattern anchored at a corner": [
            (0, math.copysign(pitch, sum(at[axis] for at in positions))) for axis, pitch in enumerate(pitches)
        ],
        "margin applied twice": [centred(pitch - 2 * spec.edge_margin) for pitch in pitches],
        "X and Y swapped": [centred(pitch) for pitch in reversed(pitches)],
        "pitch read as coordinates": [centred(2 * pitch) for pitch in pitches],
    }
    for label, grid in grids.items():
        lenient = label != "X and Y swapped"
        if all(on(axis, stops) or (lenient and right[axis]) for axis, stops in enumerate(grid)):
            return label
    if any(_equal(position, centre) for position in positions for centre in spec.hole_centres):
        return "some holes right, some wrong"
    return "one axis misplaced" if any(right) else "holes misplaced (other)"


def _drills_in_place(code: str) -> bool:
    drills = [match.start() for match in _DRILL.finditer(code)]
    if not drills:
        return False
    loop = _LOOP.search(code, 0, drills[0])
    start = loop.start() if loop else drills[0]
    return start < drills[-1] and not _MOVE.search(code, start, drills[-1])


def _positions(part: Measured) -> list[Point]:
    positions: list[Point] = []
    for bore in part.bores:
        if not any(_equal((bore.x, bore.y), known) for known in positions):
            positions.append((bore.x, bore.y))
    return positions


def _equal(these: Iterable[float], those: Iterable[float]) -> bool:
    return all(abs(this - that) <= _EQUAL_MM for this, that in zip(these, those, strict=True))
