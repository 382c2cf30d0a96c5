"""The reference alone, in isometric view. A drawing carries it unshown, for a report to put by answers."""

import numpy as np

from gaugeblock_workers.drawing import svg
from gaugeblock_workers.drawing.layout import Frame
from gaugeblock_workers.drawing.marks import Mark, Pieces
from gaugeblock_workers.drawing.pictures import Detail, Picture
from gaugeblock_workers.drawing.raster import Raster, chopped
from gaugeblock_workers.drawing.views import ISOMETRIC, Lines
from gaugeblock_workers.geometry.boundary import Boundary

_SIZE, _MARGIN, _STEP = np.array([440, 240]), 10, 2.0


def portrait(reference: Boundary) -> str:
    flat = reference.vertices @ ISOMETRIC.axes[:2].T
    size, middle = np.ptp(flat, axis=0), (flat.min(axis=0) + flat.max(axis=0)) / 2
    scale = ((_SIZE - 2 * _MARGIN) / np.maximum(size, 1e-6 * size.max())).min()
    frame = Frame(ISOMETRIC, scale, _SIZE / 2 - middle * [scale, -scale], (0, 0), (0, 0))

    # A reference may be a bare mesh, so its lines are found as a mark's are, and not by the kernel.
    whole = Mark.on(reference, Pieces.whole(np.arange(len(reference.triangles))), "missing", "")
    pieces = chopped(frame.seen(whole.lines_towards(ISOMETRIC.axes[2])), _STEP)
    seen = pieces[~Raster(frame.seen(reference.corners)).hides(pieces.mean(axis=1)), :, :2]
    lines = Lines((seen - frame.origin) / [scale, -scale], seen[:0], seen[:0])
    picture = Picture(frame, reference, lines, ()).markup(Detail(0.2))
    return (
        svg.element("symbol", picture, id="gaugeblock-reference", viewBox="0 0 {} {}".format(*_SIZE)) + "\n"
    )
