"""Walls that have a face on either side."""

import numpy as np
from scipy.spatial import KDTree

from gaugeblock_workers.design.walls.chords import Chords, Gauge
from gaugeblock_workers.design.walls.segments import Segments
from gaugeblock_workers.geometry.arrays import dots, lengths, units
from gaugeblock_workers.geometry.edges import Edges

_INSET = 1e-3
_MOST_SEGMENTS, _MOST_CROSSINGS, _MOST_SLID = 20_000, 4_000, 300
_MANY_SIDES = 2_000
_OPPOSED = 0.5  # between unit normals, or about 29 degrees
_STEPS = 2.0 ** np.arange(-6, 3)
_NONE = Chords(np.empty((0, 3)), np.empty((0, 3)), np.empty(0), np.empty((0, 3)))


def search(gauge: Gauge, edges: Edges) -> None:
    seeds = _from_triangles(gauge)
    if gauge.thinnest >= gauge.least:
        seeds = Chords._make(map(np.concatenate, zip(seeds, _from_crossings(gauge, edges), strict=True)))
    if gauge.thinnest >= gauge.least:
        _slide(gauge, seeds)


def _from_triangles(gauge: Gauge) -> Chords:
    """From just inside every vertex, and the middle of every triangle."""
    boundary = gauge.finder.boundary
    count, (_, firsts) = len(boundary.triangles), np.unique(boundary.triangles, return_index=True)
    triangles = np.concatenate([firsts // 3, np.arange(count)])
    weights = np.concatenate([_INSET + (1 - 3 * _INSET) * np.eye(3)[firsts % 3], np.full((count, 3), 1 / 3)])
    on = boundary.lifted(triangles, weights)
    flat = np.einsum("nc,ncd->nd", weights, boundary.corners[triangles])
    return gauge.noted(gauge.cast(flat, on.points, -on.normals))


def _from_crossings(gauge: Gauge, edges: Edges) -> Chords:
    """Where long faces pass over each other, as two slots or bores can, neither has a vertex near."""
    curved = np.abs(edges.boundary.bulges).max(axis=1).repeat(3) > 1e-9 * gauge.size
    once = edges.across < np.arange(len(edges.across))
    sides = np.flatnonzero((edges.on_outline | curved & once) & (lengths(edges.spans) > gauge.least / 2))
    if not len(sides):
        return _NONE
    runs, longest = lengths(edges.spans[sides]), 4 * gauge.least
    if len(sides) > _MANY_SIDES:  # the pairs grow with the reach, so a few long sides must not set it
        longest = min(longest, np.percentile(runs, 90))
    longest = max(longest, runs.sum() / (_MOST_SEGMENTS + len(sides)))
    segments = Segments.cut(edges.starts[sides], edges.spans[sides], longest)
    normals, reach = edges.normals(sides)[segments.owners], longest + gauge.least
    # With the normal as three more coordinates, neighbours in the tree are near and face the other way.
    centres, turned = segments.middles - gauge.least / 2 * normals, normals * reach / _OPPOSED
    tree, opposite = KDTree(np.hstack([centres, turned])), KDTree(np.hstack([centres, -turned]))
    pairs = tree.sparse_distance_matrix(opposite, 1.2 * reach, output_type="ndarray")
    ways = units(segments.spans)
    these, those = pairs["i"], pairs["j"]
    askew = (these < those) & (np.abs(dots(ways[these], ways[those])) < 0.9999)
    these, those = these[askew], those[askew]
    here, there = segments.closest(these, those)
    gaps, square = lengths(there - here), dots(units(here - there), normals[these])
    # Where the nearest point is the end of a side, that vertex has been tried.
    ends = edges.starts[sides], edges.starts[sides] + edges.spans[sides]
    midway = np.logical_and.reduce(
        [
            lengths(points - end[segments.owners[which]]) > 1e-3 * gauge.least
            for points, which in ((here, these), (there, those))
            for end in ends
        ]
    )
    flat = ~curved[sides][segments.owners]
    reach_of = np.where(flat[these] & flat[those], gauge.least + gauge.finder.boundary.sag, _near(gauge))
    near = np.flatnonzero(midway & (gaps < reach_of) & (square > 0.8))
    near = near[np.argsort(gaps[near], kind="stable")[:_MOST_CROSSINGS]]
    if not len(near):
        return _NONE
    # The faces overlap on one of the four sides of a crossing.
    one, other = ways[these[near]], ways[those[near]]
    nudges = np.stack([one + other, one - other, other - one, -one - other]) * 1e-3 * gauge.least
    return gauge.from_surface((here[near] + nudges).reshape(-1, 3))


def _slide(gauge: Gauge, seeds: Chords) -> None:
    """Between curved faces, the neck lies the way that they close in."""
    for _ in range(3):
        closing = (seeds.cosines < np.cos(np.radians(0.5))) & (seeds.cosines > np.cos(np.radians(30)))
        near = np.flatnonzero(closing & (seeds.lengths < _near(gauge)))
        if not len(near) or gauge.thinnest < gauge.least:
            return
        seeds = seeds.only(near[np.argsort(seeds.lengths[near], kind="stable")[:_MOST_SLID]])
        downhill = units(seeds.far_normals - seeds.cosines[:, None] * seeds.ways)
        tried = gauge.from_surface(
            (seeds.starts[:, None] + gauge.least * _STEPS[:, None] * downhill[:, None]).reshape(-1, 3)
        )
        runs = np.where(tried.cosines > np.cos(np.radians(30)), tried.lengths, np.inf).reshape(
            -1, len(_STEPS)
        )
        better = np.flatnonzero(runs.min(axis=1) < seeds.lengths)
        seeds = tried.only(better * len(_STEPS) + runs.argmin(axis=1)[better])


def _near(gauge: Gauge) -> float:
    return 1.05 * gauge.least + 3 * gauge.finder.boundary.sag
