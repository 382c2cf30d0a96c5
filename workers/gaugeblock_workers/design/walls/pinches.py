"""Walls of no thickness, where the surface meets itself along a line or at a point."""

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats
from gaugeblock_workers.geometry.edges import Edges
from gaugeblock_workers.shape.topology import groups


def pinches(edges: Edges) -> Floats:
    sides = np.arange(len(edges.across))
    doubtful = (edges.across < 0) | (edges.first == edges.second)
    # Of four triangles on one line, two name the same partner.
    crowded = ~doubtful & (edges.across[edges.across] != sides)
    if (lines := crowded & edges.on_outline).any():
        middles: Floats = edges.starts[lines] + edges.spans[lines] / 2
        return middles
    # The triangles round a point make one fan, unless two surfaces meet there.
    paired = ~(doubtful | crowded)
    partners = edges.across[paired]
    fans = groups(sides[paired], partners - partners % 3 + (partners + 1) % 3, len(sides))
    counts = np.bincount(edges.first[np.unique(fans, return_index=True)[1]])
    counts[edges.first[~paired]] = counts[edges.second[~paired]] = 0
    return edges.starts[counts[edges.first] > 1]
