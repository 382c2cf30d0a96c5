"""How far each of the reference's samples would be from the answer if its feature were moved into place."""

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, dots, units
from gaugeblock_workers.part.matching import Matching

_ROUNDS = 3
_DAMPING = 1e-3


def misshapen_by(matching: Matching, trust: Floats) -> Floats:
    """Near 0 all over a feature that is only out of place. `trust` is 0 for a sample with no match."""
    target, found = matching.target, matching.wanted.facing
    features = np.repeat(target.feature_of, target.each)
    # A chord of a circle is square to the sum of the normals at its ends, so round faces fit exactly.
    normals = units(target.samples.normals + found.normals)
    offsets = dots(found.points - target.samples.points, normals)
    products = np.einsum("ni,nj->nij", normals, np.column_stack([normals, offsets])).reshape(-1, 12)
    weights = trust
    for _ in range(_ROUNDS):
        sums = np.column_stack([np.bincount(features, weights * each) for each in products.T])
        systems = sums.reshape(-1, 3, 4)
        shifts = np.linalg.solve(systems[..., :3] + _DAMPING * np.eye(3), systems[..., 3:])[..., 0]
        left: Floats = np.abs(offsets - dots(shifts[features].astype(float), normals))
        weights = trust * target.tolerance / np.maximum(left, target.tolerance)
    return left
