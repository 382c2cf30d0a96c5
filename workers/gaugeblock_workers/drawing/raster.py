"""Triangles as pixels, to find the areas that they cover and the lines that they hide."""

import itertools
from collections.abc import Iterable

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, lengths

_DENSITY = 1.5  # pixels for each unit of the sheet
_MARGIN = 3
_PIXELS_AT_ONCE = 500_000
_DEPTH_SLACK = 0.5


class Raster:
    """The nearest of some triangles at each pixel. A corner is x, y, nearness and optionally a tone."""

    def __init__(self, corners: Floats) -> None:
        self._origin = np.floor(corners[..., :2].min(axis=(0, 1)) * _DENSITY) - _MARGIN
        flat = corners[..., :2] * _DENSITY - self._origin
        width, height = np.ceil(flat.max(axis=(0, 1))).astype(int) + _MARGIN
        self.nearness, self.tones = np.full((height, width), -np.inf), np.full((height, width), -np.inf)
        corners = np.concatenate([flat, corners[..., 2:]], axis=2)
        work = np.cumsum((np.ptp(flat, axis=1) + 1).prod(axis=1)) // _PIXELS_AT_ONCE
        for start, end in itertools.pairwise([0, *np.flatnonzero(np.diff(work)) + 1, len(work)]):
            self._paint(corners[start:end])

    def in_front_of(self, others: Iterable["Raster"], lead: float) -> Mask:
        """The pixels that it covers, and where it is nearer than each of the others by `lead`."""
        front: Mask = np.isfinite(self.nearness)
        for other in others:
            x, y = (self._origin - other._origin).astype(int)
            # The margin is empty, and stands for all that lies beyond it.
            rows = (np.arange(front.shape[0]) + y).clip(0, other.nearness.shape[0] - 1)
            columns = (np.arange(front.shape[1]) + x).clip(0, other.nearness.shape[1] - 1)
            front &= self.nearness - lead >= other.nearness[np.ix_(rows, columns)]
        return front

    def outline(self, inside: Mask) -> Floats:
        """Segments around these pixels, which cut their corners."""
        corners = np.stack([inside[:-1, :-1], inside[:-1, 1:], inside[1:, 1:], inside[1:, :-1]])
        changes = corners != corners[[1, 2, 3, 0]]
        cells = np.argwhere(changes.any(axis=0))
        cell, side = np.nonzero(changes[:, cells[:, 0], cells[:, 1]].T)
        points = cells[cell, ::-1] + np.array([(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)])[side]
        segments: Floats = (points.reshape(-1, 2, 2) + self._origin) / _DENSITY
        return segments

    def hides(self, points: Floats) -> Mask:
        height, width = self.nearness.shape
        x, y = (
            np.round(points[:, :2] * _DENSITY - self._origin).clip(1, [width - 2, height - 2]).astype(int).T
        )
        # The farthest of the pixels around, since a line that lies on a surface falls between its pixels.
        cover = np.min([self.nearness[y + dy, x + dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1)], axis=0)
        hidden: Mask = points[:, 2] < cover - _DEPTH_SLACK
        return hidden

    def _paint(self, corners: Floats) -> None:
        corners = np.take_along_axis(corners, corners[..., 1:2].argsort(axis=1, kind="stable"), axis=1)
        first_row = np.ceil(corners[:, 0, 1])
        triangle, row = _counted((np.ceil(corners[:, 2, 1]) - first_row).astype(int))
        y: Floats = first_row[triangle] + row.astype(float)
        top, middle, bottom = corners[triangle].swapaxes(0, 1)
        upper = (y < middle[:, 1])[:, None]
        long = _at_height(y, top, bottom)
        short = _at_height(y, np.where(upper, top, middle), np.where(upper, middle, bottom))
        swapped = long[:, :1] > short[:, :1]
        left, right = np.where(swapped, short, long), np.where(swapped, long, short)

        span, column = _counted((np.ceil(right[:, 0]) - np.ceil(left[:, 0])).astype(int))
        x = np.ceil(left[:, 0])[span] + column
        slopes = (right - left) / np.maximum(right[:, :1] - left[:, :1], 1e-12)
        values = left[span, 2:] + slopes[span, 2:] * (x - left[span, 0])[:, None]
        pixels, nearness = (y[span] * self.nearness.shape[1] + x).astype(int), self.nearness.ravel()
        np.maximum.at(nearness, pixels, values[:, 0])
        if values.shape[1] > 1:
            front = values[:, 0] == nearness[pixels]
            self.tones.ravel()[pixels[front]] = values[front, 1]


def chopped(segments: Floats, longest: float) -> Floats:
    """In pieces that are short enough, on the sheet, to be judged by their middles."""
    steps = np.maximum(np.ceil(lengths(segments[:, 1, :2] - segments[:, 0, :2]) / longest), 1).astype(int)
    owner, step = _counted(steps)
    shares = ((step[:, None] + [0, 1]) / steps[owner, None])[..., None]
    pieces: Floats = segments[owner, :1] * (1 - shares) + segments[owner, 1:] * shares
    return pieces


def _at_height(y: Floats, start: Floats, end: Floats) -> Floats:
    points: Floats = start + (end - start) * ((y - start[:, 1]) / (end[:, 1] - start[:, 1]))[:, None]
    return points


def _counted(counts: Indices) -> tuple[Indices, Indices]:
    """Each index as often as its count, and beside it the numbers from 0 up to that count."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
