"""The holes that fit a description, and why the nearest that does not falls short."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from gaugeblock_workers.design.bores import Bore
from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.geometry.arrays import Indices, Mask, cross, lengths, units
from gaugeblock_workers.part.words import Words, direction

Limits: TypeAlias = tuple[float, float]
_PARALLEL = np.sin(np.radians(0.5))
_WORDS = Words(0.02)


def measure(
    subject: Subject,
    *,
    diameter: Limits,
    depth: Limits | None,
    axis: Sequence[float] | None,
    through: bool | None,
    at: Sequence[Sequence[float]],
    only_there: bool,
    tolerance: float,
) -> Reading:
    bores, points = subject.bores, np.reshape(at, (-1, 3))
    rounding = 1e-6 * subject.size

    def flaw(bore: Bore) -> str:
        if not diameter[0] - rounding <= 2 * bore.radius <= diameter[1] + rounding:
            return f"is ⌀{_WORDS.mm(2 * bore.radius)}"
        if axis and lengths(cross(bore.axis, units(np.array(axis)))) > _PARALLEL:
            return f"runs along {direction(bore.axis.tolist())}"
        if depth and not depth[0] - rounding <= bore.depth <= depth[1] + rounding:
            return f"is {_WORDS.mm(bore.depth)} mm deep"
        if why := bores.flaw(bore):
            return why
        if through is not None and bores.is_through(bore) != through:
            return "is not through" if through else "is through"
        return ""

    if not bores.all:
        return reading(points, "the part has no full bore", count=0, placed=0)
    misses = np.array([lengths(cross(points - bore.origin, bore.axis)) for bore in bores.all])
    on_point = misses <= tolerance + rounding
    wanted = [not only_there or row.any() for row in on_point]
    fitting = np.array([near and not flaw(bore) for near, bore in zip(wanted, bores.all, strict=True)])
    unplaced = _unmatched(on_point & fitting[:, None])
    counts = {"count": fitting.sum(), "placed": len(points) - len(unplaced)}
    gaps = np.array([max(diameter[0] - 2 * b.radius, 2 * b.radius - diameter[1], 0) for b in bores.all])
    if len(unplaced):
        off = misses[:, unplaced[0]]
        nearest = int((off + gaps / 10 + subject.size * (fitting & on_point.any(axis=1))).argmin())
        bore, place = bores.all[nearest], _WORDS.point(points[unplaced[0]])
        if (fitting[nearest] and on_point[nearest].any()) or off[nearest] > 2 * bore.radius + tolerance:
            return reading(points[unplaced], f"none at {place}", **counts)
        why = flaw(bore) or f"is {_WORDS.mm(off[nearest])} mm off"
        return reading(points[unplaced], f"the one at {place} {why}", **counts)
    places = [bore.middle for bore, fits in zip(bores.all, fitting, strict=True) if fits]
    if only_there or fitting.all():
        return reading(places, **counts)
    other = bores.all[int(np.where(fitting, np.inf, gaps).argmin())]
    return reading(places or [other.middle], f"one at {_WORDS.point(other.middle)} {flaw(other)}", **counts)


def _unmatched(serves: Mask) -> Indices:
    """The points that are left over when each hole serves one at most."""
    if not serves.size:
        return np.empty(0, int)
    return np.flatnonzero(maximum_bipartite_matching(csr_array(serves), perm_type="row") < 0)
