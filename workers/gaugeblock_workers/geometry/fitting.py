"""The plane, cylinder, sphere, cone or torus that some points and their normals lie on."""

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, cross, dots, lengths, units
from gaugeblock_workers.geometry.forms import FREEFORM, Form

_SAME_WAY = 2e-3  # radians


def fitted(points: Floats, normals: Floats, within: float) -> Form:
    """The kernel's own recogniser knows no torus, and is far slower."""
    middle = points.mean(axis=0)
    for fit in (_plane, _cylinder, _sphere, _turned):
        if form := fit(points - middle, normals, within):
            return form._replace(origin=form.origin + middle)
    return FREEFORM


def _plane(points: Floats, normals: Floats, within: float) -> Form | None:
    axis = units(normals.sum(axis=0))
    flat = np.abs(points @ axis).max() <= within and lengths(normals - axis).max() <= _SAME_WAY
    return Form("plane", np.zeros(3), axis) if flat else None


def _cylinder(points: Floats, normals: Floats, within: float) -> Form | None:
    axis = _least_spread(normals)
    if np.abs(normals @ axis).max() > _SAME_WAY:
        return None
    circle = _round(points - np.outer(points @ axis, axis), normals, within)
    return circle and Form("cylinder", circle[0], axis, circle[1])


def _sphere(points: Floats, normals: Floats, within: float) -> Form | None:
    ball = _round(points, normals, within)
    return ball and Form("sphere", ball[0], np.array([0.0, 0.0, 1.0]), ball[1])


def _turned(points: Floats, normals: Floats, within: float) -> Form | None:
    """Every normal of a turned surface meets its axis, which is linear in Plücker's coordinates."""
    moments = cross(points, normals)
    elimination = np.linalg.lstsq(normals, moments, rcond=None)[0]
    axis = _least_spread(moments - normals @ elimination)
    origin = cross(axis, -elimination @ axis)
    heights = (points - origin) @ axis
    spokes = points - origin - np.outer(heights, axis)
    off_axis = lengths(spokes) > 10 * within  # a cone's tip has no normal
    section = np.column_stack([lengths(spokes), heights])[off_axis]
    facing = np.column_stack([dots(normals, units(spokes)), normals @ axis])[off_axis]
    if len(section) < 4 or np.abs(dots(normals, cross(axis, units(spokes)))[off_axis]).max() > _SAME_WAY:
        return None
    outward, upward = way = units(facing.sum(axis=0))
    if lengths(facing - way).max() <= _SAME_WAY and np.ptp(section @ way) <= 2 * within:
        apex = origin + axis * (section @ way).mean() / (upward or 1)
        return Form("cone", apex, axis, other=float(np.arctan2(abs(upward), abs(outward))))
    tube = _round(section, facing, within)
    return tube and Form("torus", origin + tube[0][1] * axis, axis, tube[1], float(tube[0][0]))


def _round(points: Floats, normals: Floats, within: float) -> tuple[Floats, float] | None:
    """The centre and radius, if each point is that far from it along its normal."""
    swings = normals - normals.mean(axis=0)
    radius = float(dots(swings, points).sum() / max(dots(swings, swings).sum(), 1e-300))
    centre = (points - radius * normals).mean(axis=0)
    offsets = points - centre
    on_it = np.abs(lengths(offsets) - abs(radius)).max() <= within
    facing = lengths(np.sign(radius) * units(offsets) - normals).max() <= _SAME_WAY
    return (centre, abs(radius)) if on_it and facing else None


def _least_spread(vectors: Floats) -> Floats:
    direction: Floats = np.linalg.eigh(vectors.T @ vectors)[1][:, 0]
    return direction
