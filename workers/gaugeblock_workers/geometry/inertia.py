"""Where a closed mesh's material lies, and how it spreads."""

from typing import NamedTuple, Self

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats
from gaugeblock_workers.shape.meshes import Mesh, volumes


class Inertia(NamedTuple):
    centre: Floats
    unit: float
    """The cube root of the volume."""
    moments: Floats
    """The covariance of the material's points."""

    @classmethod
    def of(cls, mesh: Mesh) -> Self:
        corners = mesh.corners - mesh.centre
        shares, sums = volumes(corners), corners.sum(axis=1)
        offset = shares @ sums / (4 * shares.sum())
        products = np.einsum("t,tci,tcj->ij", shares, corners, corners) + (sums.T * shares) @ sums
        moments = products / (20 * shares.sum()) - np.outer(offset, offset)
        return cls(mesh.centre + offset, float(shares.sum() ** (1 / 3)), moments)
