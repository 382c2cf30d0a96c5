"""How far a surface reaches into a box or a cylinder, or out of it."""

from gaugeblock_workers.design.search import Worst, hulls, worst
from gaugeblock_workers.design.spaces import Space
from gaugeblock_workers.geometry.arrays import Floats


def deepest(patches: Floats, space: Space, limit: float) -> Worst:
    def measure(pieces: Floats) -> tuple[Floats, Floats]:
        return space.depths(pieces), space.deepest_within(hulls(pieces))

    return worst(patches, measure, limit, _precision(space, limit))


def farthest(patches: Floats, space: Space, limit: float) -> Worst:
    def measure(pieces: Floats) -> tuple[Floats, Floats]:
        return -space.depths(pieces), -space.depths(hulls(pieces)).min(axis=1)

    return worst(patches, measure, limit, _precision(space, limit))


def _precision(space: Space, limit: float) -> float:
    return 0.02 * (limit or space.inradius / 4)
