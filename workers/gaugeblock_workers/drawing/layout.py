"""Where each view lies on the sheet. The three square ones are in third-angle order, and share a scale."""

from typing import NamedTuple

import numpy as np

from gaugeblock_workers.drawing.views import FRONT, ISOMETRIC, RIGHT, TOP, View
from gaugeblock_workers.geometry.arrays import Floats

WIDTH, MARGIN = 1000, 28
_LEFT, _TOP, _BELOW = 76, 58, 74
_SQUARE_WIDTH, _SQUARE_HEIGHT, _GAP, _LEAST_CELL = 420, 380, 60, 40
_ISOMETRIC_WIDTH, _LEAST_HEIGHT = 380, 240


class Frame(NamedTuple):
    view: View
    scale: float
    origin: Floats
    heading: tuple[float, float]
    corner: tuple[float, float]
    """The lower left one, of all that the view holds."""

    def flat(self, points: Floats) -> Floats:
        """From the view's plane to the sheet, whose y runs down."""
        placed: Floats = points * [self.scale, -self.scale] + self.origin
        return placed

    def seen(self, points: Floats) -> Floats:
        """From space to the sheet, with nearness to the eye as the third number."""
        turned = points @ self.view.axes.T
        return np.concatenate([self.flat(turned[..., :2]), turned[..., 2:] * self.scale], axis=-1)


class Layout(NamedTuple):
    top: Frame
    front: Frame
    right: Frame
    isometric: Frame
    bottom: float

    @property
    def frames(self) -> tuple[Frame, ...]:
        return self.top, self.front, self.right, self.isometric


def layout_for(points: Floats) -> Layout:
    x, y, z = np.ptp(points, axis=0)
    scale = min(_SQUARE_WIDTH / (x + y), _SQUARE_HEIGHT / (y + z))
    second_column = _LEFT + max(scale * x, _LEAST_CELL) + _GAP
    second_row = _TOP + scale * y + _GAP
    height = max(second_row + scale * z - _TOP, _LEAST_HEIGHT)

    def frame(view: View, scale: float, left: float, top: float, heading: float | None = None) -> Frame:
        flat = points @ view.axes[:2].T
        origin = np.array([left - scale * flat[:, 0].min(), top + scale * flat[:, 1].max()])
        return Frame(
            view, scale, origin, (left, (heading or top) - 20), (left, top + scale * np.ptp(flat[:, 1]))
        )

    size, room = np.ptp(points @ ISOMETRIC.axes[:2].T, axis=0), np.array([_ISOMETRIC_WIDTH, height])
    fitting = (room / np.maximum(size, 1e-6 * size.max())).min()
    left, top = np.array([WIDTH - MARGIN - _ISOMETRIC_WIDTH, _TOP]) + (room - fitting * size) / 2
    return Layout(
        frame(TOP, scale, _LEFT, _TOP),
        frame(FRONT, scale, _LEFT, second_row),
        frame(RIGHT, scale, second_column, second_row),
        frame(ISOMETRIC, fitting, left, top, heading=_TOP),
        _TOP + height + _BELOW,
    )
