"""The answer's samples that serve no wanted surface, though one may be near that faces their way."""

from typing import NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Mask
from gaugeblock_workers.geometry.boundary import Samples
from gaugeblock_workers.part.matching import Matching

_MUCH_NEARER = 0.5


class Surplus(NamedTuple):
    strays: Mask
    backs: Mask
    """Those of the strays that lie just behind a wanted surface, as the back of a thin sheet does."""


def find_surplus(matching: Matching) -> Surplus:
    outdone = _outdone(matching)
    return Surplus(matching.strays | outdone, matching.backs | (outdone & matching.behind))


def _outdone(matching: Matching) -> Mask:
    """Samples whose place on the reference has another face of the answer much nearer to it."""
    answer, found = matching.answer, matching.given.facing
    outdone: Mask = np.isfinite(found.distances) & (found.distances > matching.limit)
    if outdone.any():
        places = Samples(found.points, found.normals, found.triangles).only(outdone)
        rivals = matching.measure(places, answer, matching.target.reach).facing
        another = answer.owners[rivals.triangles] != answer.owners[answer.samples.triangles[outdone]]
        outdone[outdone] = another & (rivals.distances < _MUCH_NEARER * found.distances[outdone])
    return outdone
