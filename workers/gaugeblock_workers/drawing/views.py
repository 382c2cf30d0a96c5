"""The four directions that a part is seen from, and the part as seen from them."""

from typing import NamedTuple, Self

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, pack, units, unpack
from gaugeblock_workers.geometry.boundary import Boundary


class View(NamedTuple):
    name: str
    axes: Floats
    """Rows: to the right, up, and towards the eye."""


def _view(name: str, right: tuple[float, ...], eye: tuple[float, ...]) -> View:
    return View(name, units(np.array([right, np.cross(eye, right), eye], float)))


TOP = _view("top", (1, 0, 0), (0, 0, 1))
FRONT = _view("front", (1, 0, 0), (0, -1, 0))
RIGHT = _view("right", (0, 1, 0), (1, 0, 0))
ISOMETRIC = _view("isometric", (1, 1, 0), (1, -1, 1))
VIEWS = (TOP, FRONT, RIGHT, ISOMETRIC)


class Lines(NamedTuple):
    """Segments in the plane of one view."""

    visible: Floats
    hidden: Floats
    tangent: Floats
    """Visible, where two faces meet smoothly."""


class Projected(NamedTuple):
    boundary: Boundary
    bounds: Floats
    """The lowest and highest corner, of the true surfaces."""
    lines: list[Lines]
    """For each view."""

    def to_bytes(self) -> bytes:
        return pack([*self.boundary.arrays(), self.bounds, *(each for view in self.lines for each in view)])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        boundary, bounds = Boundary.read(arrays := unpack(data)), next(arrays)
        return cls(boundary, bounds, [Lines(*(next(arrays) for _ in Lines._fields)) for _ in VIEWS])
