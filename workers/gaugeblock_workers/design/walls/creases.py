"""Walls that end at a crease: the web under a V groove or a drill point, or a three-sided pin."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from gaugeblock_workers.design.walls.chords import WEDGE, Chords, Gauge
from gaugeblock_workers.design.walls.segments import Segments
from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, cross, dots, lengths, units
from gaugeblock_workers.geometry.edges import Edges

_SHARP = 10  # degrees
_MOST_SEGMENTS, _MOST_PAIRS, _LEADS = 4_000, 20_000, 8
_SQUARE, _RIB_FLANK = 0.02, np.sin(np.radians(25))


class Creases(NamedTuple):
    """A pit is a crease with no length."""

    starts: Floats
    spans: Floats
    bows: Floats
    leads: Floats
    """For each, the ways in which the surface leaves it."""
    normals: Floats
    """For each, that of the face on either hand."""
    hollow: Mask

    def on_edge(self, which: Indices, points: Floats) -> Floats:
        """From points of these straight creases to the true edge beside them."""
        spans = self.spans[which]
        shares = (dots(points - self.starts[which], spans) / (dots(spans, spans) + 1e-300))[:, None]
        return points + 4 * shares * (1 - shares) * self.bows[which]

    def skews(self, which: Indices, ways: Floats) -> Floats:
        """The most that chords these ways can be out of square with the true edge, in radians."""
        swings = np.arctan2(4 * lengths(self.bows[which]), lengths(self.spans[which]))
        skews: Floats = np.arcsin(np.abs(dots(units(self.spans[which]), ways)).clip(max=1)) + swings
        return skews

    def allow(self, which: Indices, ways: Floats, slack: float = _SQUARE) -> Mask:
        """Whether a chord that way is at its shortest here, in a valley, or at its longest, on a ridge."""
        leaning = dots(self.leads[which], ways[:, None]) * np.where(self.hollow[which], 1, -1)[:, None]
        square = np.abs(dots(units(self.spans[which]), ways)) <= np.sin(WEDGE)
        inwards = dots(self.normals[which].sum(axis=1), ways) < 0
        allowed: Mask = (leaning.max(axis=1) <= slack) & square & inwards
        return allowed


def search(gauge: Gauge, edges: Edges) -> None:
    creases = Creases._make(map(np.concatenate, zip(_folds(edges), _pits(edges), strict=True)))
    if not len(creases.hollow):
        return
    longest = max(4 * gauge.least, lengths(creases.spans).sum() / _MOST_SEGMENTS)
    segments = Segments.cut(creases.starts, creases.spans, longest)
    _to_faces(gauge, creases, segments)
    _to_each_other(
        gauge, creases, Segments._make(each[creases.hollow[segments.owners]] for each in segments), longest
    )


def _folds(edges: Edges) -> Creases:
    bends = edges.bends(edges.between_faces)
    sides, hollow = edges.between_faces[np.abs(bends) > _SHARP], bends[np.abs(bends) > _SHARP] < 0
    both = np.column_stack([sides, edges.across[sides]]).ravel()
    leads = np.tile(edges.inwards(both).reshape(-1, 2, 3), (1, _LEADS // 2, 1))
    return Creases(
        edges.starts[sides],
        edges.spans[sides],
        edges.bows(sides),
        leads,
        edges.normals(both).reshape(-1, 2, 3),
        hollow,
    )


def _pits(edges: Edges) -> Creases:
    """Vertices from which the surface rises steeply on every side."""
    leads, count = units(edges.spans), edges.joints.max() + 1
    behind = -leads.reshape(-1, 3, 3)[:, [2, 0, 1]].reshape(-1, 3)
    weighted = units(cross(leads, behind)) * np.arccos(dots(leads, behind).clip(-1, 1))[:, None]
    normals = units(np.column_stack([np.bincount(edges.first, each, count) for each in weighted.T]))
    level = np.bincount(edges.first, dots(leads, normals[edges.first]) < 0.15, count)
    sides = np.flatnonzero(level[edges.first] == 0)
    sides = sides[np.argsort(edges.first[sides], kind="stable")]
    pits, firsts, counts = np.unique(edges.first[sides], return_index=True, return_counts=True)
    chosen = sides[firsts[:, None] + counts[:, None] * np.arange(_LEADS) // _LEADS]
    places, facing = edges.starts[sides[firsts]], normals[pits, None].repeat(2, axis=1)
    return Creases(
        places, np.zeros_like(places), np.zeros_like(places), leads[chosen], facing, np.ones(len(pits), bool)
    )


def _to_faces(gauge: Gauge, creases: Creases, segments: Segments) -> None:
    """A first ray finds a face, and a second goes straight at it."""
    owners, starts = segments.owners, segments.middles
    valleys = np.flatnonzero(creases.hollow[owners])
    # A valley looks over a wide angle, and is lowest at one of its ends if it slopes.
    which = np.concatenate([np.arange(len(owners)), *[valleys] * 4])
    shares = np.repeat([0.5, 0.2, 0.8, 0.5, 0.5], [len(owners), *[len(valleys)] * 4])[:, None]
    along = np.repeat([0, 0, 0, -0.499, 0.499], [len(owners), *[len(valleys)] * 4])[:, None]
    owners, starts = owners[which], starts[which] + along * segments.spans[which]
    ways = -units(shares * creases.normals[owners, 0] + (1 - shares) * creases.normals[owners, 1])
    for attempt in range(5):
        chords = gauge.cast(starts + 1e-6 * gauge.size * ways, creases.on_edge(owners, starts), ways)
        allowed = creases.allow(owners, ways) & (chords.cosines > np.cos(np.radians(3)))
        gauge.note(chords.only(allowed & (chords.lengths > 2e-6 * gauge.size)))
        # Against a bore, turning all the way would overshoot.
        turned = units(chords.far_normals + ways * (attempt > 0))
        again = (
            (chords.lengths * chords.cosines.clip(min=0.05) < 1.2 * gauge.least)
            & ~allowed
            & creases.allow(owners, turned, 0.3)
        )
        if not again.any():
            return
        owners, starts, ways = owners[again], starts[again], turned[again]


def _to_each_other(gauge: Gauge, creases: Creases, valleys: Segments, longest: float) -> None:
    """Between two grooves, or across the root of a tapered rib."""
    if len(valleys.owners) < 2:
        return
    these, those = KDTree(valleys.middles).query_pairs(longest + gauge.least, output_type="ndarray").T
    facing = creases.normals.sum(axis=1)[valleys.owners]
    apart = dots(units(facing)[these], units(facing)[those]) < 0.6
    these, those = these[apart], those[apart]
    here, there = valleys.closest(these, those)
    gaps, ways = lengths(there - here), units(there - here)
    near = np.flatnonzero((gaps < gauge.least) & (gaps > 1e-5 * gauge.size))
    near = near[
        creases.allow(valleys.owners[these[near]], ways[near], _RIB_FLANK)
        & creases.allow(valleys.owners[those[near]], -ways[near], _RIB_FLANK)
    ][:_MOST_PAIRS]
    # Nothing but material lies between, if the first surface on the way is the other crease's.
    runs = gauge.finder.ahead(here[near] + 0.1 * (there - here)[near], ways[near]).distances
    near = near[runs > 0.8 * gaps[near]]
    one, other, ways = valleys.owners[these[near]], valleys.owners[those[near]], ways[near]
    gaps = dots(creases.on_edge(other, there[near]) - creases.on_edge(one, here[near]), ways)
    # Across the root of a round pin, a chord that is out of square is shorter than the pin is thick.
    skews = np.minimum(creases.skews(one, ways), creases.skews(other, ways))
    gauge.note(Chords(here[near], ways, gaps / np.cos(skews), ways))
