"""The words on a sheet: headings, dimensions, labels and the legend."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gaugeblock_workers.drawing import svg
from gaugeblock_workers.drawing.layout import MARGIN, WIDTH, Frame, Layout
from gaugeblock_workers.drawing.marks import Mark
from gaugeblock_workers.geometry.arrays import Floats

_LINE, _OFFSET = 22, 26
_MOST_LABELS, _LABEL_CHARACTERS = 12, 40
_MOST_ENTRIES, _ENTRY_CHARACTERS = 16, 100


def headings(layout: Layout) -> Iterator[str]:
    for frame in layout.frames:
        yield svg.text(frame.view.name.upper(), *frame.heading, svg.SOFT, font_size=12, letter_spacing=1.2)


def dimensions(layout: Layout, bounds: Floats, wanted: Floats | None, tolerance: float) -> Iterator[str]:
    """The part's overall sizes, each with the wanted one where that differs."""
    for axis, frame in enumerate((layout.front, layout.top, layout.front)):
        size = bounds[1, axis] - bounds[0, axis]
        words = [f"{'XYZ'[axis]} {round(size, 6):.5g}"]
        if wanted is not None and abs(wanted[axis] - size) > 2 * tolerance:
            words.append(f"wanted {_of_a_mesh(wanted[axis])}")
        (left, low), (right, high) = frame.seen(bounds)[:, :2]
        if axis == 0:
            yield _dimension(words, (left + right) / 2, frame.corner[1], right - left, turn=0)
        else:
            yield _dimension(words, frame.corner[0], (low + high) / 2, low - high, turn=-90)


def _of_a_mesh(size: float) -> str:
    """A mesh falls short of a curved part's size, which shows in its endless digits."""
    if math.isclose(size, float(exact := f"{size:.5g}"), rel_tol=1e-7):
        return exact
    return f"≈{float(f'{size:.3g}'):g}"


def _dimension(words: Sequence[str], x: float, y: float, length: float, turn: int) -> str:
    """Below the edge whose middle is given, or to its left if it is turned."""
    half, out = length / 2, -1 if turn else 1
    line = out * _OFFSET
    strokes = f"M{-half:.1f} {line}H{half:.1f}" + "".join(
        f"M{end:.1f} {out * 6}V{line + out * 5}M{end - 3:.1f} {line + 3}l6-6" for end in (-half, half)
    )
    baseline, blue = line - 8 if turn else line + 18, svg.STYLES["missing"].colour
    return svg.element(
        "g",
        svg.path(strokes, stroke=svg.SOFT, stroke_width=0.8),
        svg.text(words[0], 0, baseline),
        *(svg.text(wanted, 0, baseline + out * 16, blue, font_size=13) for wanted in words[1:]),
        text_anchor="middle",
        class_="dimension",
        transform=f"translate({x:.1f} {y:.1f})rotate({turn})",
    )


def labels(frame: Frame, marks: Sequence[Mark]) -> Iterator[str]:
    """Beside their points, each on a line of its own."""
    labelled = [(mark.point, mark.role) for mark in marks if mark.point and mark.point.label][:_MOST_LABELS]
    placed = [(frame.seen(np.array(point.at, float)), point.label, role) for point, role in labelled]
    line = -math.inf
    for (x, y, _), label, role in sorted(placed, key=lambda each: each[0][1]):
        words, colour = svg.shortened(label, _LABEL_CHARACTERS), svg.STYLES[role].colour
        width, line = svg.width_of(words) + 12, max(y - _LINE, line + _LINE)
        left = x + 16 if x + 16 + width < WIDTH - 8 else x - 16 - width
        yield svg.path(f"M{x:.1f} {y:.1f}L{x + math.copysign(16, left - x):.1f} {line:.1f}", stroke=colour)
        yield svg.element("rect", x=left, y=line - 10, width=width, height=20, fill=svg.PAPER, stroke=colour)
        yield svg.text(words, left + width / 2, line + 5, text_anchor="middle")


def legend(top: float, marks: Sequence[Mark], notes: Sequence[str]) -> tuple[str, float]:
    """Its markup, and where the sheet ends."""
    entries = [
        (svg.path("M0-5h24", **svg.VISIBLE), "Visible edge"),
        (svg.path("M0-5h24", **svg.HIDDEN), "Hidden edge"),
    ]
    named = list(dict.fromkeys((mark.role, mark.legend) for mark in marks if mark.legend))
    for role, words in named[:_MOST_ENTRIES]:
        colour, width, fill = svg.STYLES[role]
        swatch = svg.path("M1-11h22v12H1z", **fill, stroke=colour, stroke_width=width)
        entries.append((swatch, svg.shortened(words, _ENTRY_CHARACTERS)))
    if len(named) > _MOST_ENTRIES:
        entries.append(("", f"and {len(named) - _MOST_ENTRIES} more"))

    parts = [svg.path(f"M{MARGIN} {top:.0f}H{WIDTH - MARGIN}", stroke=svg.RULE)]
    x, y = float(MARGIN), top + 28
    for swatch, words in entries:
        width = 32 + svg.width_of(words)
        if x + width > WIDTH - MARGIN:
            x, y = MARGIN, y + _LINE
        parts.append(
            svg.element("g", swatch, svg.text(words, 32, 0), transform=f"translate({x:.0f} {y:.0f})")
        )
        x += width + 20
    parts.append(svg.text(" ".join(notes), MARGIN, y + _LINE + 2, svg.SOFT, font_size=13))
    return svg.element("g", *parts, class_="legend"), y + 2 * _LINE
