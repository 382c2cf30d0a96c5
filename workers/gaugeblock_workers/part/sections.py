"""The cross-section of a cylinder or torus, in which it is an arc."""

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, across, dots, units
from gaugeblock_workers.part.model import Surface


def in_section(surface: Surface, points: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """The points and normals in two dimensions."""
    axis, offsets = np.array(surface.axis), points - surface.origin
    if surface.form != "torus":
        return offsets @ across(axis).T, normals @ across(axis).T
    outward = units(offsets - np.outer(offsets @ axis, axis))
    flat_points, flat_normals = (np.column_stack([dots(v, outward), v @ axis]) for v in (offsets, normals))
    return flat_points, flat_normals


def turn(normals: Floats) -> float:
    """The degrees that these normals of a section span. Gaps such as a mesh leaves are closed."""
    angles = np.sort(np.degrees(np.arctan2(normals[:, 1], normals[:, 0])))
    widest = np.diff(angles, append=angles[0] + 360).max()
    return 360.0 if widest < 35 else float(360 - widest)


def fitted_arc(points: Floats, normals: Floats) -> tuple[Floats, float, float]:
    """The centre and radius for which point = centre + radius × normal, and the worst miss."""
    swing, spread = normals - normals.mean(axis=0), points - points.mean(axis=0)
    radius = (swing * spread).sum() / max((swing * swing).sum(), 1e-12)
    miss = np.abs(spread - radius * swing).max()
    return points.mean(axis=0) - radius * normals.mean(axis=0), abs(float(radius)), float(miss)
