"""Naming what was done to a reference to give an answer."""

import math
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from gaugeblock_workers.geometry.arrays import lengths, units
from gaugeblock_workers.part.facts import Placement
from gaugeblock_workers.part.poses import Pose
from gaugeblock_workers.part.words import Words, direction
from gaugeblock_workers.shape.facts import Flaw
from gaugeblock_workers.shape.placements import Body

_MILLIMETRES = {"centimetres": 10.0, "inches": 25.4, "feet": 304.8, "metres": 1000.0}
_SAME_SCALE, _SAME_UNIT = 0.0005, 0.004


class Move:
    """A turn and a scale about the origin, and then a shift. `pose` undoes it."""

    def __init__(self, pose: Pose, answer: Body, reference: Body) -> None:
        scale, said = 1 / pose.scale, dict[Flaw, str]()
        if (turn := Rotation.from_matrix(pose.rotation.T).as_rotvec(degrees=True)).round(2).any():
            axis, angle = units(turn).round(3), float(lengths(turn))
            if axis[np.abs(axis).argmax()] < 0:
                axis, angle = -axis, -angle if angle < 179.95 else angle
            said["turned"] = f"turned by {round(angle, 1):g}° about {direction(units(axis).tolist())}"
        if unit := _unit(scale):
            said["wrong_unit"] = unit
        elif abs(scale - 1) > _SAME_SCALE:
            said["scaled"] = f"{scale:.4g} times the size"
        shift = -scale * pose.shift @ pose.rotation
        if np.abs(shift).max() > answer.noticed or not said:
            if said and _share_a_centre(answer, reference):
                said[next(reversed(said))] += ", with its centre in place"
            elif np.abs(shift).max() > answer.noticed / 100:
                said["shifted"] = f"shifted by {Words(answer.noticed * 10).point(shift)} mm"
        *first, last = said.values() or [""]
        self.faults, self.summary = list(said), f"{', '.join(first)}, and {last}" if first else last
        self.placement = Placement(*map(_plain, pose))


def _unit(scale: float) -> str | None:
    for name, size in _MILLIMETRES.items():
        if math.isclose(scale * size, 1, rel_tol=_SAME_UNIT):
            return f"{size:g} times too small, as if written in {name} and not millimetres"
        if math.isclose(scale, size, rel_tol=_SAME_UNIT):
            return f"{size:g} times too large, as if the reference were in {name} and not millimetres"
    return None


def _share_a_centre(answer: Body, reference: Body) -> bool:
    apart = answer.mesh.centre - reference.mesh.centre, answer.inertia.centre - reference.inertia.centre
    return bool(np.abs(apart).max(axis=1).min() <= min(answer.noticed, reference.noticed))


def _plain(numbers: Any) -> Any:
    return (np.round(numbers, 9) + 0.0).tolist()
