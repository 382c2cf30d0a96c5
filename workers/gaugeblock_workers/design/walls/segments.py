"""Straight pieces of the mesh's sides, and where two of them come closest."""

from typing import NamedTuple, Self

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, dots, lengths


class Segments(NamedTuple):
    owners: Indices
    """For each, the side that it was cut from."""
    starts: Floats
    spans: Floats

    @classmethod
    def cut(cls, starts: Floats, spans: Floats, longest: float) -> Self:
        counts = np.maximum(np.ceil(lengths(spans) / longest), 1).astype(np.int64)
        owners = np.arange(len(counts)).repeat(counts)
        ranks = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        pieces = (spans / counts[:, None])[owners]
        return cls(owners, starts[owners] + ranks[:, None] * pieces, pieces)

    @property
    def middles(self) -> Floats:
        return self.starts + self.spans / 2

    def closest(self, these: Indices, those: Indices) -> tuple[Floats, Floats]:
        """For each pair, the point of either that is nearest to the other."""
        one, other, apart = self.spans[these], self.spans[those], self.starts[these] - self.starts[those]
        own, shared, theirs = dots(one, one) + 1e-300, dots(one, other), dots(other, other) + 1e-300
        ahead, behind = dots(one, apart), dots(other, apart)
        skew = own * theirs - shared**2
        crossing = skew > 1e-9 * own * theirs
        here = np.where(crossing, (shared * behind - ahead * theirs) / np.where(crossing, skew, 1), 0.5).clip(
            0, 1
        )
        there = ((shared * here + behind) / theirs).clip(0, 1)
        here = ((shared * there - ahead) / own).clip(0, 1)
        return self.starts[these] + here[:, None] * one, self.starts[those] + there[:, None] * other
