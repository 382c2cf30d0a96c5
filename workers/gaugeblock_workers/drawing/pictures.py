"""One view: the part's faces and lines, and the marks over them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from gaugeblock_workers.drawing import paths, svg
from gaugeblock_workers.drawing.faceted import clusters
from gaugeblock_workers.drawing.layout import Frame
from gaugeblock_workers.drawing.marks import Mark
from gaugeblock_workers.drawing.raster import Raster, chopped
from gaugeblock_workers.drawing.views import ISOMETRIC, Lines
from gaugeblock_workers.geometry.arrays import Floats, units
from gaugeblock_workers.geometry.boundary import Boundary

_LIGHT = units(np.array([-0.3, 0.72, 0.62]))  # in the view's own axes
_AREA_BLUR, _STEP, _COVERED, _TIE = 0.35, 2.0, 0.6, 3.0  # in units of the sheet
_RIVALS = {"missing", "stray"}
_EASILY_MISSED, _MOST_RINGS = 9, 8


class Detail(NamedTuple):
    blur: float
    """How far a line may be moved to save points."""
    hidden_lines: bool = True
    shading: bool = True


class Picture:
    def __init__(self, frame: Frame, part: Boundary, lines: Lines, marks: Sequence[Mark]) -> None:
        self._frame, self._lines, self._marks = frame, Lines._make(map(frame.flat, lines)), marks
        self._isometric = frame.view is ISOMETRIC
        corners = frame.seen(part.corners)
        if self._isometric:
            normals = part.corner_normals @ frame.view.axes.T
            normals *= np.where(normals[..., 2:].sum(axis=1, keepdims=True) < 0, -1, 1)
            corners = np.concatenate([corners, (normals @ _LIGHT)[..., None]], axis=2)
        self._part = Raster(corners)
        self._rasters = {mark: Raster(frame.seen(mark.triangles)) for mark in marks if len(mark.triangles)}

    def markup(self, detail: Detail) -> str:
        lines, layers = self._lines, list(self._faces(detail))
        # By custom an isometric view has none.
        if detail.hidden_lines and not self._isometric:
            hidden = _clear_of(lines.visible, lines.hidden)
            layers.append(svg.path(paths.lines(hidden, detail.blur), class_="hidden", **svg.HIDDEN))
        if detail.shading:
            layers.append(svg.path(paths.lines(lines.tangent, detail.blur), class_="tangent", **svg.TANGENT))
        # Fills lie under every line, so that the part can still be read through them.
        for mark in self._rasters:
            area = paths.area(self._area(mark), detail.blur + _AREA_BLUR)
            layers.append(svg.path(area, class_=f"{mark.role}-area", **svg.STYLES[mark.role].fill))
        layers.append(svg.path(paths.lines(lines.visible, detail.blur), class_="visible", **svg.VISIBLE))
        for mark in self._marks:
            colour = svg.STYLES[mark.role].colour
            layers.append(svg.element("g", *self._strokes(mark, detail), class_=mark.role, stroke=colour))
        return svg.element("g", "\n", *layers, class_=self._frame.view.name) + "\n"

    def _faces(self, detail: Detail) -> Iterator[str]:
        """Each lighter tone lies over the darker ones, so that no paper shows between them."""
        part, tones = self._part, svg.TONES if self._isometric and detail.shading else (svg.FLAT,)
        for number, tone in enumerate(tones):
            inside = part.tones >= number / len(tones) if number else np.isfinite(part.nearness)
            yield svg.path(paths.area(part.outline(inside), detail.blur + _AREA_BLUR), fill=tone)

    def _area(self, mark: Mark) -> Floats:
        """Of missing and stray only the nearer is filled, since the two colours together make mud."""
        rivals = [raster for other, raster in self._rasters.items() if {mark.role, other.role} == _RIVALS]
        # Where the two nearly coincide, their facets would take turns. So stray, which is the part, wins.
        own, lead = self._rasters[mark], -_TIE if mark.role == "stray" else _TIE
        return own.outline(own.in_front_of(rivals, lead))

    def _strokes(self, mark: Mark, detail: Detail) -> Iterator[str]:
        frame, (colour, width, _) = self._frame, svg.STYLES[mark.role]
        pieces = chopped(frame.seen(mark.lines_towards(frame.view.axes[2])), _STEP)
        behind = self._part.hides(middles := pieces.mean(axis=1))
        if mark in self._rasters:
            behind |= self._rasters[mark].hides(middles)
        visible, hidden = pieces[~behind, :, :2], pieces[behind, :, :2]
        if detail.hidden_lines:
            dashed = svg.HIDDEN | {"stroke": colour, "stroke_width": 0.55 * width}
            yield svg.path(paths.lines(_clear_of(visible, hidden), detail.blur), class_="hidden", **dashed)
        yield svg.path(paths.lines(visible, detail.blur), class_="visible", stroke_width=width)
        if mark.point:
            x, y, _ = frame.seen(np.array(mark.point.at, float))
            yield svg.element("circle", cx=x, cy=y, r=4.5, fill=colour, stroke=svg.PAPER, stroke_width=1.5)
        if mark.role != "region":
            for x, y in _small_spots(mark.triangles, frame.seen(mark.triangles)):
                radius = _EASILY_MISSED + 2.5 * width
                yield svg.element("circle", class_="ring", cx=x, cy=y, r=radius, stroke_width=1.1)


def _clear_of(visible: Floats, hidden: Floats) -> Floats:
    """Less what lies under a visible line, where dashes would only roughen it."""
    covering = KDTree(chopped(visible, _COVERED).mean(axis=1))
    pieces = chopped(hidden, _STEP)
    distances = covering.query(pieces, distance_upper_bound=_COVERED)[0]
    clear: Floats = pieces[np.isinf(distances).any(axis=1)]
    return clear


def _small_spots(triangles: Floats, seen: Floats) -> list[tuple[float, float]]:
    """The middles of clusters that are too small to catch the eye."""
    cluster = clusters(triangles)
    low, high = np.full((2, cluster.max(initial=-1) + 1, 3), [[[np.inf]], [[-np.inf]]])
    np.minimum.at(low, cluster, seen.min(axis=1))
    np.maximum.at(high, cluster, seen.max(axis=1))
    middles = ((low + high) / 2)[(high - low)[:, :2].max(axis=1) < _EASILY_MISSED]
    spots = sorted({(x, y) for x, y, _ in np.round(middles, 1).tolist()})
    return spots if len(spots) <= _MOST_RINGS else []
