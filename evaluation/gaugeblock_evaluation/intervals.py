"""95% intervals. None depends on chance, so that published figures can be reproduced."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from scipy.special import betaincinv

_RESAMPLES, _LOW, _HIGH = 2000, 50, 1949
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float | None
    high: float | None
    specs: int

    @property
    def bounds(self) -> tuple[float, float]:
        """Without end where there is no interval."""
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high


def estimate(per_spec: Sequence[float]) -> Estimate | None:
    """The plate benchmark's published method, which resamples specs. One spec has no interval."""
    if len(per_spec) < 2:
        return Estimate(per_spec[0], None, None, 1) if per_spec else None
    if len(set(per_spec)) == 1:
        return Estimate(per_spec[0], per_spec[0], per_spec[0], len(per_spec))
    rng = random.Random(0)
    means = sorted(fmean(rng.choices(per_spec, k=len(per_spec))) for _ in range(_RESAMPLES))
    return Estimate(fmean(per_spec), means[_LOW], means[_HIGH], len(per_spec))


def mean_of(clusters: Iterable[Sequence[float]], least: float = 0, most: float = 1) -> Estimate | None:
    """The mean of values from `least` to `most`. Values in one cluster may depend on each other.

    Each end of the interval supposes one more cluster, as bad or as good as can be. So it stays honest where
    a bootstrap collapses, as on 3 passes of 3. On single passes and failures it is Clopper and Pearson's.
    """
    if not (filled := [cluster for cluster in clusters if cluster]):
        return None
    means, size = list(map(fmean, filled)), fmean(map(len, filled))
    least, most = min(least, *means), max(most, *means)
    shares = [(each - least) / (most - least) for each in means]
    weights = [len(cluster) / size for cluster in filled] + [1]
    mean = fmean(value for cluster in filled for value in cluster)
    low = least + (most - least) * _quantile([*shares, 0], weights, _TAIL)
    high = least + (most - least) * _quantile([*shares, 1], weights, 1 - _TAIL)
    return Estimate(mean, min(low, mean), max(high, mean), len(filled))


def median_of(clusters: Iterable[Sequence[float]]) -> Estimate | None:
    """Woodruff's interval: that of the share below the median, read back as values."""
    if not (filled := [cluster for cluster in clusters if cluster]):
        return None
    values = sorted(value for cluster in filled for value in cluster)
    middle = median(values)
    below = mean_of([float(value <= middle) for value in cluster] for cluster in filled)
    assert below
    low, high = below.bounds
    # Ties put more than half at or below the median, and so hide how much it could move.
    reach = max(high - below.mean, below.mean - low, 1 / math.sqrt(len(values)))
    if (place := math.floor((0.5 - reach) * len(values))) < 0 or reach >= 0.5:
        return Estimate(middle, None, None, len(filled))
    return Estimate(middle, values[place], values[-1 - place], len(filled))


def _quantile(shares: Sequence[float], weights: Sequence[float], level: float) -> float:
    """Of the mean under the Bayesian bootstrap, by the beta distribution with the same two moments."""
    mean, total = fmean(shares, weights), math.fsum(weights)
    squares = math.fsum((weight * (share - mean)) ** 2 for share, weight in zip(shares, weights, strict=True))
    if (variance := squares / (total * (total + 1))) < 1e-18:
        return mean
    count = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * count, (1 - mean) * count, level))
