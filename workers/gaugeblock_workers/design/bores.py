"""The holes of a part: hollow cylinders whose wall goes all the way round."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.spatial import KDTree

from gaugeblock_workers.design.depths import deepest
from gaugeblock_workers.design.spaces import Cylinder
from gaugeblock_workers.design.surfaces import SAME, Surface, members
from gaugeblock_workers.geometry.arrays import Floats, Indices, across, dots
from gaugeblock_workers.geometry.edges import Edges
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.shape.topology import linked

_LEAST_WALL = 0.1  # of its longest, on any side
_CLEAR_AHEAD, _WIDEST_COUNTERBORE = 0.5, 3  # radii
_MOST_ANGLES = 1024
_FAN = np.column_stack([np.cos(turns := np.arange(16) * np.pi / 8 + 0.01), np.sin(turns)])


@dataclass(frozen=True, eq=False)
class Bore:
    origin: Floats
    axis: Floats
    radius: float
    clear_radius: float
    """Within the polygon that stands for its rim."""
    depth: float
    ends: tuple[float, float]
    """Along the axis from the origin."""
    core: tuple[float, float]
    """The stretch that is between its mouths on every side."""
    triangles: Indices

    @property
    def middle(self) -> Floats:
        return self.at(sum(self.ends) / 2)

    def at(self, height: float) -> Floats:
        return self.origin + height * self.axis


class Bores:
    def __init__(
        self,
        surfaces: list[Surface],
        edges: Edges,
        finder: Finder,
        size: float,
        is_buried: Callable[[Floats], bool],
    ) -> None:
        self._edges, self._boundary, self._finder, self._within = edges, edges.boundary, finder, SAME * size
        self._touching = 1e-6 * size
        walls = [each for each in surfaces if each.form.name == "cylinder" and self._is_hollow(each)]
        self.all = [
            bore for bore in map(self._bore, self._joined(walls)) if bore and not is_buried(bore.middle)
        ]
        self._clear: dict[tuple[Bore, float, float], bool] = {}
        self._leads_out = cache(self._finds_way_out)

    def flaw(self, bore: Bore) -> str:
        """Why no bolt could enter it, if none could."""
        if self._boundary.in_cavity[self._boundary.faces[bore.triangles[0]]]:
            return "is sealed inside the part"
        if not self._is_open(bore) and not self._is_clear(bore, *bore.core):
            return "is obstructed"
        if not any(self._is_open_at(bore, end) and self._leads_out(bore, end) for end in (1, 0)):
            return "has no open end"
        return ""

    def is_through(self, bore: Bore) -> bool:
        return self._is_open(bore) and all(self._leads_out(bore, end) for end in (0, 1))

    def _is_hollow(self, surface: Surface) -> bool:
        triangle, form = surface.triangles[self._boundary.areas[surface.triangles].argmax()], surface.form
        spoke = self._boundary.corners[triangle].mean(axis=0) - form.origin
        return bool((spoke - (spoke @ form.axis) * form.axis) @ self._boundary.directions[triangle] < 0)

    def _joined(self, walls: list[Surface]) -> Iterator[Surface]:
        """Pieces of one cylinder that share a stretch of its axis, as where another hole crosses."""
        if not walls:
            return
        axes = np.array([each.form.axis for each in walls])
        origins = np.array([each.form.origin for each in walls]) - self._boundary.vertices.mean(axis=0)
        feet = origins - dots(origins, axes)[:, None] * axes
        radii = np.array([each.form.radius for each in walls])
        # An axis times itself is the same whichever way it points.
        ways = (axes[:, :, None] * axes[:, None]).reshape(-1, 9) * 1e4 * self._within
        lines = KDTree(np.column_stack([feet, 5 * radii, ways]))
        pairs = lines.query_pairs(5 * self._within, output_type="ndarray")
        for alike in members(linked(pairs, len(walls))):
            form = walls[alike[0]].form
            heights = [self._boundary.corners[walls[each].triangles] @ form.axis for each in alike]
            lows, highs = np.array([(each.min(), each.max()) for each in heights]).T
            order = np.argsort(lows, kind="stable")
            gaps = lows[order][1:] > np.maximum.accumulate(highs[order])[:-1] + self._touching
            for run in np.split(alike[order], np.flatnonzero(gaps) + 1):
                yield Surface(form, np.concatenate([walls[each].triangles for each in run]))

    def _bore(self, wall: Surface) -> Bore | None:
        edges, form = self._edges, wall.form
        sides = (3 * wall.triangles[:, None] + np.arange(3)).ravel()
        sides = sides[edges.on_outline[sides]]
        frame = np.vstack([across(form.axis), form.axis])
        starts = (edges.starts[sides] - form.origin) @ frame.T
        stops = starts + edges.spans[sides] @ frame.T
        first, last = (np.arctan2(each[:, 1], each[:, 0]) for each in (starts, stops))
        sweeps = (last - first + np.pi) % (2 * np.pi) - np.pi
        # Between any two corners of the outline, so that the narrowest slit is seen.
        corners = np.unique(np.concatenate([first, last]))
        widths = np.diff(corners, append=corners[:1] + 2 * np.pi)
        real = np.flatnonzero(widths * form.radius > self._touching)
        real = real[:: 1 + len(real) // _MOST_ANGLES]
        if not len(real):
            return None
        angles, widths = corners[real] + widths[real] / 2, widths[real]
        shares = (
            (np.sign(sweeps) * (angles[:, None] - first)) % (2 * np.pi) / np.maximum(np.abs(sweeps), 1e-30)
        )
        crossed = (shares < 1) & (sweeps != 0)
        heights = starts[:, 2] + np.where(crossed, shares, 0) * (stops[:, 2] - starts[:, 2])
        runs = np.abs((heights * crossed) @ np.sign(sweeps))
        if runs.min() <= _LEAST_WALL * runs.max():
            return None
        order = np.argsort(runs)
        depth = runs[order][np.searchsorted(widths[order].cumsum(), widths.sum() / 2)]
        low = np.where(crossed, heights, np.inf).min(axis=1).max()
        high = np.where(crossed, heights, -np.inf).max(axis=1).min()
        middle, half = (low + high) / 2, max(0.49 * (high - low), depth / 100)
        clear_radius = 0.98 * form.radius * np.cos(np.abs(sweeps).max() / 2)
        ends, core = (starts[:, 2].min(), starts[:, 2].max()), (middle - half, middle + half)
        return Bore(form.origin, form.axis, form.radius, clear_radius, depth, ends, core, wall.triangles)

    def _is_open(self, bore: Bore) -> bool:
        ahead = _CLEAR_AHEAD * bore.radius
        return self._is_clear(bore, bore.ends[0] - ahead, bore.ends[1] + ahead)

    def _is_open_at(self, bore: Bore, end: int) -> bool:
        beyond = bore.ends[end] + (2 * end - 1) * _CLEAR_AHEAD * bore.radius
        return self._is_open(bore) or self._is_clear(bore, *sorted((bore.core[end], beyond)))

    def _is_clear(self, bore: Bore, low: float, high: float) -> bool:
        if (bore, low, high) not in self._clear:
            ends = np.array([bore.at(low), bore.at(high)])
            reach = bore.radius * np.sqrt(np.maximum(1 - bore.axis**2, 0))
            near = np.arange(len(self._boundary.triangles))
            for axis in np.argsort(np.ptp(ends, axis=0)):
                lows, highs = self._extents[:, axis]
                below, above = ends[:, axis].max() + reach[axis], ends[:, axis].min() - reach[axis]
                whole = len(near) == len(lows)
                near = near[
                    ((lows if whole else lows[near]) < below) & ((highs if whole else highs[near]) > above)
                ]
            others = self._boundary.patches[np.setdiff1d(near, bore.triangles, assume_unique=True)]
            found = deepest(others, Cylinder(ends[0], ends[1], 2 * bore.clear_radius), 0)
            self._clear[bore, low, high] = found.value <= 0
        return self._clear[bore, low, high]

    @cached_property
    def _extents(self) -> Floats:
        patches = self._boundary.patches
        return np.ascontiguousarray([patches.min(axis=1).T, patches.max(axis=1).T])

    def _finds_way_out(self, bore: Bore, end: int) -> bool:
        """To the open, or to a space wider than a counterbore, and so not to a closed one."""
        way, fan = (2 * end - 1) * bore.axis, _FAN @ across(bore.axis)
        mouth = bore.at(bore.ends[end])
        starts = mouth + np.vstack([np.zeros(3), 0.95 * bore.clear_radius * fan[::2]])
        free = self._finder.ahead(starts, np.tile(way, (len(starts), 1))).distances.min()
        if np.isinf(free):
            return True
        stations = mouth + np.outer([0.25 * bore.radius, free / 2, free - 0.25 * bore.radius], way)
        runs = self._finder.ahead(
            stations.repeat(len(fan), axis=0), np.tile(fan, (len(stations), 1))
        ).distances
        return bool(runs.max() > _WIDEST_COUNTERBORE * bore.radius)
