"""From loose segments to short SVG path data."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gaugeblock_workers.geometry.arrays import Floats, Mask
from gaugeblock_workers.shape.meshes import distinct_rows

_GRID = 10  # steps for each unit of the sheet
_Segment: TypeAlias = tuple[int, int, int, int]


def lines(segments: Floats, blur: float) -> str:
    """Each stretch once, since dashes that are drawn over each other fill their gaps."""
    return _data(_merged(_on_grid(segments)), blur)


def area(outline: Floats, blur: float) -> str:
    """To be filled by the even-odd rule."""
    return _data(_on_grid(outline), blur)


def _on_grid(segments: Floats) -> list[_Segment]:
    # The nudge keeps equal points together where they lie halfway between two steps.
    ends = np.sort_complex(np.round(segments * _GRID + 0.0137) @ [1, 1j])
    rows = distinct_rows(ends[ends[:, 0] != ends[:, 1]].view(float).astype(int))[0]
    return list(map(tuple, rows.tolist()))


def _merged(segments: list[_Segment]) -> list[_Segment]:
    """Level and upright segments that overlap become one, as those of a circle seen from its side must."""
    level = _joined(sorted((b, a, c) for a, b, c, d in segments if b == d))
    upright = _joined(sorted((a, b, d) for a, b, c, d in segments if a == c))
    return [
        *((start, y, end, y) for y, start, end in level),
        *((x, start, x, end) for x, start, end in upright),
        *((a, b, c, d) for a, b, c, d in segments if a != c and b != d),
    ]


def _joined(stretches: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    joined: list[tuple[int, int, int]] = []
    for line, start, end in stretches:
        if joined and joined[-1][0] == line and start <= joined[-1][2]:
            _, start, reached = joined.pop()
            end = max(end, reached)
        joined.append((line, start, end))
    return joined


def _data(segments: list[_Segment], blur: float) -> str:
    if not (chains := list(_chains(segments))):
        return ""
    points = np.array(list(itertools.chain(*chains)))
    starts = np.zeros(len(points), bool)
    starts[np.cumsum([0, *map(len, chains[:-1])])] = True
    kept = _simplified(points, starts | np.roll(starts, -1), blur * _GRID)
    points, starts = points[kept], starts[kept]
    moves = np.where(starts, points, points - np.roll(points, 1))
    words = (
        f"{'M' * start}{move.real / _GRID:g} {move.imag / _GRID:g}{'l' if start else ' '}"
        for move, start in zip(moves.tolist(), starts.tolist(), strict=True)
    )
    return "".join(words).replace(" -", "-").replace(" M", "M").rstrip()


def _chains(segments: list[_Segment]) -> Iterator[list[complex]]:
    links = defaultdict[complex, list[complex]](list)
    for a, b, c, d in segments:
        links[complex(a, b)].append(complex(c, d))
        links[complex(c, d)].append(complex(a, b))
    # Loose ends first, or a line that was begun in its middle would come out as two.
    for start in sorted(links, key=lambda point: len(links[point]) % 2 == 0):
        while links[start]:
            chain = [start]
            while onward := links[chain[-1]]:
                links[following := onward.pop()].remove(chain[-1])
                chain.append(following)
            yield chain


def _simplified(points: NDArray[np.complex128], ends: Mask, blur: float) -> Mask:
    """The points to keep, by Ramer, Douglas and Peucker, of every chain at once."""
    kept, undecided = ends.copy(), np.flatnonzero(~ends)
    while len(undecided):
        anchors = np.flatnonzero(kept)
        stretch = np.searchsorted(anchors, undecided)
        start = points[anchors[stretch - 1]]
        chord, offset = points[anchors[stretch]] - start, points[undecided] - start
        along = (offset * chord.conj()).real / np.maximum(abs(chord) ** 2, 1)
        distances, worst = abs(offset - along.clip(0, 1) * chord), np.zeros(len(anchors))
        np.maximum.at(worst, stretch, distances)
        rough = worst[stretch] > blur
        farthest = np.flatnonzero(rough & (distances == worst[stretch]))
        kept[undecided[farthest[np.unique(stretch[farthest], return_index=True)[1]]]] = True
        undecided = undecided[rough & ~kept[undecided]]
    return kept
