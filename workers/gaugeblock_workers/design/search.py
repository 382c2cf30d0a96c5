"""Finding the worst point of a surface, by halving only the triangles that could hold it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats

_NEXT = [1, 2, 0]


class Worst(NamedTuple):
    value: float
    place: Floats


Measure = Callable[[Floats], tuple[Floats, Floats]]
"""From the six points of each piece to the value at each, and the most that the piece could hold."""


def worst(
    pieces: Floats,
    measure: Measure,
    limit: float,
    precision: float,
    most_pieces: int = 40_000,
    rounds: int = 60,
) -> Worst:
    """A piece is three corners and then the middles of its sides, which make it a quadratic patch.

    The result is only sought where it is over `limit`.
    """
    best = Worst(-np.inf, np.zeros(3))
    for _ in range(rounds):
        if not len(pieces):
            break
        values, bounds = measure(pieces)
        if values.max() > best.value:
            best = Worst(float(values.max()), pieces.reshape(-1, 3)[values.argmax()])
        enough = max(limit + precision, best.value + (0.02 * best.value if best.value > limit else 0))
        open_ = np.flatnonzero(bounds > enough)
        if best.value > limit and len(open_) > most_pieces // 20:
            break  # it has failed, and by about this much
        pieces = _halved(pieces[open_[np.argsort(-bounds[open_], kind="stable")[:most_pieces]]])
    return best


def flat_pieces(corners: Floats) -> Floats:
    return np.concatenate([corners, (corners + corners[:, _NEXT]) / 2], axis=1)


def hulls(pieces: Floats) -> Floats:
    """The control points, whose convex hull holds the patch."""
    corners = pieces[:, :3]
    return np.concatenate([corners, 2 * pieces[:, 3:] - (corners + corners[:, _NEXT]) / 2], axis=1)


def _halved(pieces: Floats) -> Floats:
    """Across the longest side, so that a sliver does not become many slivers."""
    sides = pieces[:, _NEXT] - pieces[:, :3]
    turns = np.einsum("ncd,ncd->nc", sides, sides).argmax(axis=1)
    turned = np.take_along_axis(pieces, _TURNED[turns][:, :, None], axis=1)
    halves: Floats = (_HALVES @ turned).reshape(-1, 6, 3)
    return halves


def _nodes(corners: Floats) -> Floats:
    """The weights of a patch's six points at the six of a triangle within it."""
    places = flat_pieces(corners[None])[0]
    return np.column_stack([places * (2 * places - 1), 4 * places * places[:, _NEXT]])


_TURNED = np.array([[0, 1, 2, 3, 4, 5], [1, 2, 0, 4, 5, 3], [2, 0, 1, 5, 3, 4]])
_HALVES = np.concatenate(
    [
        _nodes(np.array(half))
        for half in ([[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]], [[0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]])
    ]
)
