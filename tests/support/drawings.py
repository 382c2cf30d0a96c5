"""Reading a drawing back, in the millimetres of its part."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"
BLUE, ORANGE, GREEN, CRIMSON = "#0072b2", "#e69f00", "#009e73", "#a3195b"
_AXES = {"top": [0, 1], "front": [0, 2], "right": [1, 2]}


def of_class(parent, name):
    return [child for child in parent if child.get("class") == name]


def chains(path):
    """Each is a move, and then steps from there."""
    for chain in path.get("d").split("M")[1:]:
        yield np.array(re.findall(r"-?[\d.]+", chain), float).reshape(-1, 2).cumsum(axis=0)


def near(*numbers):
    """To about a line's width, on a part of some 60 mm."""
    return pytest.approx(numbers, abs=0.2)


class Drawing:
    """`low` and `high` are the corners of the part's box, which give each view its scale."""

    def __init__(self, svg, low=(-30, -20, 0), high=(30, 20, 10)):
        self.root, self._box = ElementTree.fromstring(svg), np.array([low, high], float)
        self.words = [text.text for text in self.root.iter(f"{SVG}text")]

    def view(self, name):
        [group] = of_class(self.root, name)
        return group

    def marks(self, view, colour):
        return [group for group in self.view(view).findall(f"{SVG}g") if group.get("stroke") == colour]

    @property
    def colours(self):
        views = map(self.view, [*_AXES, "isometric"])
        return {group.get("stroke") for view in views for group in view.findall(f"{SVG}g")}

    def in_mm(self, view, points):
        [outline] = of_class(self.view(view), "visible")
        drawn, (low, high) = np.concatenate(list(chains(outline))) * [1, -1], self._box[:, _AXES[view]]
        scale = (high - low)[0] / np.ptp(drawn[:, 0])
        return low + scale * (np.array(points, float) * [1, -1] - drawn.min(axis=0))

    def spans(self, view, paths):
        """For each chain of lines: left, bottom, right, top."""
        lines = [self.in_mm(view, chain) for path in paths for chain in chains(path)]
        return sorted((*line.min(axis=0), *line.max(axis=0)) for line in lines)

    def extent(self, view, colour):
        spans = np.array(
            self.spans(view, [p for g in self.marks(view, colour) for p in g.iter(f"{SVG}path")])
        )
        return (*spans[:, :2].min(axis=0), *spans[:, 2:].max(axis=0))

    def filled(self, view, role):
        return self.spans(view, of_class(self.view(view), f"{role}-area"))
