"""Finding holes, and whether they are open."""

import math
from collections import defaultdict
from typing import NamedTuple

import cadquery as cq
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_State

from gaugeblock_workers.kernel.errors import raise_unless_geometric
from gaugeblock_workers.plate.facts import Bore, Box
from gaugeblock_workers.plate.surfaces import Cylinder, Face, Plane, bounds

HOLE_COVERAGE, PARTIAL_COVERAGE = 0.99, 0.30


class _Wall(NamedTuple):
    x: float
    y: float
    diameter: float
    bottom: float
    top: float
    area: float


class Material:
    def __init__(self, shape: cq.Shape) -> None:
        self._classifier = BRepClass3d_SolidClassifier(shape.wrapped)

    def state(self, x: float, y: float, z: float) -> TopAbs_State:
        self._classifier.Perform(gp_Pnt(x, y, z), 1e-6)
        return self._classifier.State()


def find_bores(faces: list[Face], material: Material, box: Box, *, exact: bool) -> list[Bore]:
    groups: dict[tuple[float, float, float], list[_Wall]] = defaultdict(list)
    for face in faces:
        if not (isinstance(cylinder := face.surface, Cylinder) and cylinder.along_z):
            continue
        extent = bounds(face.shape)
        x, y = cylinder.centre_at(box.mid_height) if exact else cylinder.origin[:2]
        # One point, just inside the wall on its +X side, tells a bore from a boss.
        inside_wall = x + cylinder.radius - max(0.05 * cylinder.radius, 0.001)
        if extent.size[2] > 0 and material.state(inside_wall, y, extent.mid_height) != TopAbs_State.TopAbs_IN:
            wall = _Wall(x, y, 2 * cylinder.radius, extent.low[2], extent.high[2], face.shape.Area())
            groups[round(x, 3), round(y, 3), round(wall.diameter, 4)].append(wall)
    return [_bore(rounded, walls, exact) for rounded, walls in sorted(groups.items()) if rounded[2] > 0]


def count_side_bores(faces: list[Face]) -> int:
    """Closed bores whose axis is not along Z. A diagnostic that never moves a score."""
    sweeps: dict[tuple[float, ...], float] = defaultdict(float)
    for face in faces:
        if isinstance(cylinder := face.surface, Cylinder) and cylinder.concave and not cylinder.along_z:
            axis, origin = cq.Vector(cylinder.axis), cq.Vector(cylinder.origin)
            nearest = origin - axis * origin.dot(axis)
            line = (*nearest.toTuple(), *map(abs, cylinder.axis), cylinder.radius)
            sweeps[tuple(round(number, 3) for number in line)] += cylinder.sweep
    return sum(sweep >= HOLE_COVERAGE * math.tau for sweep in sweeps.values())


def plainly_open(hole: Bore, faces: list[Face], material: Material, box: Box) -> bool:
    """Proof without a boolean, for a sound solid: a rod that no face enters is all air or all material."""
    radius = hole.diameter / 4
    return all(_stays_clear(face, hole, radius, box) for face in faces) and (
        material.state(hole.x, hole.y, box.mid_height) == TopAbs_State.TopAbs_OUT
    )


def rod_passes(hole: Bore, shape: cq.Shape, box: Box) -> bool:
    try:
        rod = cq.Solid.makeCylinder(hole.diameter / 4, box.size[2] + 2, (hole.x, hole.y, box.low[2] - 1))
        return bool(shape.intersect(rod).Volume() < 1e-6)
    except Exception as error:
        raise_unless_geometric(error)
        return False


def _stays_clear(face: Face, hole: Bore, radius: float, box: Box) -> bool:
    if isinstance(face.surface, Plane) and face.surface.is_side_of(box, 1e-9):
        return True
    if isinstance(face.surface, Cylinder) and face.surface.clears(hole.x, hole.y, radius, box):
        return True
    extent = bounds(face.shape)
    return any(
        extent.low[axis] > centre + radius or extent.high[axis] < centre - radius
        for axis, centre in enumerate((hole.x, hole.y))
    )


def _bore(rounded: tuple[float, float, float], walls: list[_Wall], exact: bool) -> Bore:
    ranges: list[list[float]] = []
    for bottom, top in sorted((wall.bottom, wall.top) for wall in walls):
        if ranges and bottom - ranges[-1][1] <= 1e-4:
            ranges[-1][1] = max(ranges[-1][1], top)
        else:
            ranges.append([bottom, top])
    depth = sum(top - bottom for bottom, top in ranges)
    coverage = sum(wall.area for wall in walls) / (math.pi * rounded[2] * depth)
    x, y, diameter = walls[0][:3] if exact else rounded
    bottom, top, depth = (z if exact else round(z, 4) for z in (ranges[0][0], ranges[-1][1], depth))
    return Bore(x, y, diameter, bottom, top, depth, len(ranges), coverage)
