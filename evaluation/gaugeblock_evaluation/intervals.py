"""Bootstrap intervals. The draws are fixed, so that published figures can be reproduced."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

_RESAMPLES, _LOW, _HIGH = 2000, 50, 1949


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float | None
    high: float | None
    specs: int


def estimate(per_spec: Sequence[float]) -> Estimate | None:
    """The mean with its 95% interval, resampling specs. One spec has no interval."""
    if len(per_spec) < 2:
        return Estimate(per_spec[0], None, None, 1) if per_spec else None
    if len(set(per_spec)) == 1:
        return Estimate(per_spec[0], per_spec[0], per_spec[0], len(per_spec))
    rng = random.Random(0)
    means = sorted(fmean(rng.choices(per_spec, k=len(per_spec))) for _ in range(_RESAMPLES))
    return Estimate(fmean(per_spec), means[_LOW], means[_HIGH], len(per_spec))
