"""The steepest overhang, counting tips and keels that start in mid-air."""

from collections.abc import Sequence

import numpy as np

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.geometry.arrays import Floats, Mask, dots, units
from gaugeblock_workers.shape.topology import groups

_LEVEL = 1e-6  # of the diagonal
_BED, _MOST_BED_MM = 1e-4, 0.01  # a direction such as (0.5, 0, 0.866) is not quite square to the bed
_FLAT = _ALIKE = np.cos(np.radians(5))
# Where two slopes meet, as at the corner of a chamfer, the ridge runs out farther and prints well.
_RIDGE_RUN, _SHARP = 3, 5


def measure(subject: Subject, up: Sequence[float], most: float) -> Reading:
    boundary, way = subject.boundary, units(np.array(up, float))
    heights = boundary.corners @ way
    bed = heights.min() + max(_LEVEL * subject.size, min(_BED * subject.size, _MOST_BED_MM))
    raised = heights.max(axis=1) > bed
    leans = np.where(raised[:, None], -boundary.corner_normals @ way, 0)
    if subject.is_curved and leans.max() > _LEVEL:
        leans[_apexes(subject)] = 0
    angle = float(np.degrees(np.arcsin(np.clip(leans.max(), 0, 1))))
    if angle <= most < 90:
        for noun, places in (("tip", _tips(subject, way, bed)), ("ridge", _keels(subject, way, bed, most))):
            if len(places):
                return reading(places[:1], f"a {noun} that starts in mid-air", angle=90)
        if not (~raised & (boundary.directions @ way < -_FLAT)).any():
            lowest = boundary.corners.reshape(-1, 3)[heights.argmin()]
            return reading([lowest], "a tip or a ridge on the bed, and no face", angle=90)
    steepest = np.where(leans.max(axis=1) >= leans.max() - 1e-6, boundary.areas, 0).argmax()
    return reading([boundary.corners[steepest].mean(axis=0)] * (angle > 0.01), angle=angle)


def _apexes(subject: Subject) -> Mask:
    """The corners at the tip of a cone, where one face has several normals and none need be true."""
    boundary = subject.boundary
    spots = (boundary.faces.repeat(3) << 32) | subject.edges.first
    _, firsts, which = np.unique(spots, return_index=True, return_inverse=True)
    normals = boundary.normals[boundary.triangles.ravel()]
    torn = np.bincount(which, dots(normals, normals[firsts[which]]) < _ALIKE) > 0
    # Two in one triangle lie on a crease, whose normals are true.
    corners = which.reshape(-1, 3)
    torn[corners[torn[corners].sum(axis=1) > 1]] = False
    lent = (boundary.corner_normals != normals.reshape(-1, 3, 3)).any(axis=2)
    apexes: Mask = torn[corners] | lent
    return apexes


def _tips(subject: Subject, way: Floats, bed: float) -> Floats:
    """Low points of the surface that have air below them. The others are the floors of pits."""
    edges, level = subject.edges, _LEVEL * subject.size
    rises = edges.spans @ way
    flat = np.abs(rises) <= level
    plateaus = groups(edges.first[flat], edges.second[flat], edges.joints.max() + 1)[edges.first]
    heights = edges.starts @ way
    settled = plateaus[(rises < -level) | (heights <= bed)]
    _, firsts = np.unique(plateaus, return_index=True)
    lowest = edges.starts[firsts[~np.isin(plateaus[firsts], settled)]]
    if not len(lowest):
        return lowest
    below = subject.finder.ahead(lowest - 2 * level * way, np.tile(-way, (len(lowest), 1)))
    tips: Floats = lowest[np.isinf(below.distances) | (below.normals @ way > 0)]
    return tips


def _keels(subject: Subject, way: Floats, bed: float, most: float) -> Floats:
    """Ridges that are nearly level, with both of their faces rising from them."""
    edges = subject.edges
    sides = edges.between_faces[edges.bends(edges.between_faces) > _SHARP]
    along, middles = units(edges.spans[sides]), edges.starts[sides] + edges.spans[sides] / 2
    rise = np.abs(along @ way)
    shallow = np.sqrt(1 - rise.clip(max=1) ** 2) > _RIDGE_RUN * np.tan(np.radians(most)) * rise
    upwards = units(way - (along @ way)[:, None] * along)
    rising = np.minimum(
        dots(edges.inwards(sides), upwards), dots(edges.inwards(edges.across[sides]), upwards)
    )
    keels: Floats = middles[shallow & (rising > 0.01) & (middles @ way > bed)]
    return keels
