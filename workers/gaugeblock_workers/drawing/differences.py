"""The wanted surfaces that a part lacks, and the surfaces that it has and should not."""

import dataclasses

import numpy as np

from gaugeblock_workers.drawing.faceted import clusters
from gaugeblock_workers.drawing.marks import Pieces
from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, lengths
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.shape.meshes import areas

# A diameter that is off by twice the tolerance moves its wall by just one, and must show.
_LIMIT = 0.98
_WHOLE_FACE = 0.9
_SAMPLES, _MOST_SAMPLES = 24, 50_000
_FINEST, _COARSEST = 0.015, 0.06  # of the diagonal
_MOST_SPLITS, _MOST_PIECES, _HALVINGS = 14, 1200, 4
# A triangle's corners, the middles of its sides, and its centre.
_PROBES = np.array([*np.eye(3), *(1 - np.eye(3)) / 2, np.full(3, 1 / 3)])


def differences(wanted: Boundary, given: Boundary, tolerance: float) -> tuple[Pieces, Pieces]:
    """The missing pieces of `wanted`, and the stray pieces of `given`."""
    # A stray giant has a coarse mesh, and must not loosen the fit of the rest.
    slack = wanted.sag + min(given.sag, 2 * wanted.sag + tolerance)
    first, second = _Side(wanted, given, tolerance, slack), _Side(given, wanted, tolerance, slack)
    return first.shown(second), second.shown(first)


class _Side:
    def __init__(self, own: Boundary, other: Boundary, tolerance: float, slack: float) -> None:
        self._own, self._other, self._limit, self._slack = own, Finder(other), _LIMIT * tolerance, slack
        each = int(np.clip(_MOST_SAMPLES // len(own.in_cavity), 2, _SAMPLES))
        samples = own.sampled(own.faces, each)
        nearest = self._other.nearest(samples.points, slack)
        far = nearest.distances > self._limit
        unmatched = np.isinf(self._other.facing(samples, nearest, self._limit, slack).distances)
        # A feature that is off by less than the tolerance leaves a ledge that is narrower than it.
        no_ledge = far.reshape(-1, each).any(axis=1) | (own.widths(own.faces) > tolerance)
        self.wholly_off: Mask = ((unmatched.reshape(-1, each).mean(axis=1) >= _WHOLE_FACE) & no_ledge)[
            own.faces
        ]
        self._sampled_far = samples.triangles[far]

    def shown(self, opposite: "_Side") -> Pieces:
        """Less the lids. A missing hole also leaves two discs of stray surface, which say nothing more."""
        whole = Pieces.whole(np.flatnonzero(self.wholly_off))
        pieces = Pieces.joined(whole, self._parts_of_faces())
        if len(pieces.parents) == len(whole.parents) or not opposite.wholly_off.any():
            return pieces
        corners = pieces.corners(self._own)
        cluster, centres, sizes = clusters(corners), corners.mean(axis=1), areas(corners)
        to_fault = opposite.faults().nearest(centres, self._slack).distances
        over_fault = to_fault <= self._other.nearest(centres, self._slack).distances + self._limit
        lid = np.bincount(cluster, sizes * over_fault) >= np.bincount(cluster, sizes) / 2
        lid[cluster[: len(whole.parents)]] = False
        return pieces.only(~lid[cluster])

    def faults(self) -> Finder:
        own, off = self._own, self.wholly_off
        return Finder(dataclasses.replace(own, triangles=own.triangles[off], faces=own.faces[off]))

    def _parts_of_faces(self) -> Pieces:
        """Triangles that are partly off are halved until they are small, and then cut."""
        finest, coarsest = np.array([_FINEST, _COARSEST]) * lengths(np.ptp(self._own.vertices, axis=0))
        pieces, found = Pieces.whole(self._suspects(coarsest)), []
        for splits_left in reversed(range(_MOST_SPLITS)):
            if not len(pieces.parents):
                break
            far = self._far(pieces.parents, _PROBES @ pieces.weights)
            corners = pieces.corners(self._own)
            sides = lengths(corners[:, [1, 2, 0]] - corners)
            mixed, small = far.any(axis=1) & ~far.all(axis=1), sides.max(axis=1) <= finest
            # A fault can lie between the probes of a long piece.
            unsure = (mixed & ~small) | (sides.max(axis=1) > coarsest)
            split = _largest(unsure, areas(corners), _MOST_PIECES if splits_left else 0)
            crossed = small & far[:, :3].any(axis=1) & ~far[:, :3].all(axis=1)
            # Corners alone would mislead, since a long triangle may join the rims of three wrong holes.
            found.append(pieces.only((far[:, 3:].mean(axis=1) > 0.5) & ~split & ~crossed))
            if crossed.any():
                found.append(self._cut(pieces.only(crossed), far[crossed, :3]))
            pieces = _halved(pieces.only(split), sides[split].argmax(axis=1))
        return Pieces.joined(pieces, *found)

    def _suspects(self, coarsest: float) -> Indices:
        """Triangles that are off somewhere, and the long ones of their faces."""
        own = self._own
        vertices = np.unique(own.triangles[~self.wholly_off])
        suspect = np.zeros(len(own.vertices), bool)
        if len(vertices):
            suspect[vertices] = (
                self._other.nearest(own.vertices[vertices], self._slack).distances > self._limit
            )
        triangles = np.array(suspect[own.triangles].any(axis=1))
        triangles[self._sampled_far] = True
        long = lengths(np.ptp(own.corners, axis=1)) > coarsest
        triangles |= long & np.isin(own.faces, own.faces[triangles])
        return np.flatnonzero(triangles & ~self.wholly_off)

    def _far(self, parents: Indices, weights: Floats) -> Mask:
        """For several places in each parent."""
        points = self._own.lifted(parents.repeat(weights.shape[1]), weights.reshape(-1, 3)).points
        return (self._other.nearest(points, self._slack).distances > self._limit).reshape(weights.shape[:2])

    def _cut(self, pieces: Pieces, far: Mask) -> Pieces:
        """The far side of each."""
        tip_is_far = far.sum(axis=1) == 1
        weights = _starting_at(pieces.weights, (far == tip_is_far[:, None]).argmax(axis=1))
        like_tip, like_base = weights[:, [0, 0]], weights[:, 1:]
        for _ in range(_HALVINGS):
            middle = (like_tip + like_base) / 2
            same = (self._far(pieces.parents, middle) == tip_is_far[:, None])[..., None]
            like_tip, like_base = np.where(same, middle, like_tip), np.where(same, like_base, middle)
        points = np.concatenate([weights, (like_tip + like_base) / 2], axis=1)
        tip, *base = (Pieces(pieces.parents, points[:, which]) for which in ([0, 3, 4], [3, 1, 2], [3, 2, 4]))
        return Pieces.joined(tip.only(tip_is_far), *(half.only(~tip_is_far) for half in base))


def _largest(among: Mask, sizes: Floats, most: int) -> Mask:
    chosen = np.zeros_like(among)
    chosen[np.flatnonzero(among)[np.argsort(-sizes[among], kind="stable")[:most]]] = True
    return chosen


def _halved(pieces: Pieces, side: Indices) -> Pieces:
    weights = _starting_at(pieces.weights, side)
    points = np.concatenate([weights, weights[:, :2].mean(axis=1, keepdims=True)], axis=1)
    return Pieces.joined(*(Pieces(pieces.parents, points[:, which]) for which in ([0, 3, 2], [3, 1, 2])))


def _starting_at(weights: Floats, corner: Indices) -> Floats:
    return weights[np.arange(len(corner))[:, None], (corner[:, None] + np.arange(3)) % 3]
