"""The live view's figures: sums in buckets of time, which any number of front doors can add to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gaugeblock import Result
from gaugeblock_service.page.stores import Bucket, Store, Sums
from gaugeblock_service.queues.base import Usage

# Every front door samples the whole service's load, so a mean divides by the seconds that they all watched.
_WATCHED = "watched"
_LATELY_BUCKETS = 4


class Window(NamedTuple):
    step: int
    size: int

    def bucket(self, number: int) -> Bucket:
        return Bucket(f"{self.step}:{number}", (number + self.size + 1) * self.step)


WINDOWS = {"5m": Window(5, 60), "1h": Window(60, 60), "24h": Window(900, 96)}


def outcome_of(result: Result) -> str:
    return result.outcome or result.status


class Tally:
    """What one front door has seen since it last wrote."""

    def __init__(self) -> None:
        self._results: dict[tuple[str, str, str], list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])

    def count(self, caller: str, result: Result) -> None:
        sums = self._results[caller, result.kind or "", outcome_of(result)]
        sums[0] += 1
        sums[1] += result.reward or 0.0
        sums[2] += result.timing.queued_ms / 1000

    def sums(self, before: Mapping[str, Usage], after: Mapping[str, Usage], seconds: float) -> Sums:
        sums = {_WATCHED: seconds}
        for (caller, kind, outcome), (count, reward, waited) in self._results.items():
            sums[f"count {caller} {kind} {outcome}"] = count
            sums[f"reward {caller} {kind} {outcome}"] = reward
            sums[f"waited {caller}"] = sums.get(f"waited {caller}", 0.0) + waited
        for caller, usage in after.items():
            sums[f"queued {caller}"] = usage.queued * seconds
            sums[f"slots {caller}"] = usage.slot_seconds - before.get(caller, Usage()).slot_seconds
        return {name: amount for name, amount in sums.items() if amount > 0}


def write(store: Store, aged: Iterable[tuple[float, Sums]]) -> None:
    """Each comes with its age in seconds, since the store may have been away."""
    now = store.now()
    merged: dict[Bucket, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for age, sums in aged:
        for window in WINDOWS.values():
            bucket = merged[window.bucket(int((now - age) // window.step))]
            for name, amount in sums.items():
                bucket[name] += amount
    store.add(merged.items())


def read(store: Store, window: Window) -> dict[str, Any]:
    """Series with a value for each bucket, and under `lately` each caller's figures of the last seconds."""
    now, finest = store.now(), WINDOWS["5m"]
    start, buckets, seconds = _latest(store, window, window.size, now)
    _, latest, lately = _latest(store, finest, _LATELY_BUCKETS, now)
    return {
        "start": start,
        "step": window.step,
        "size": window.size,
        "results": _results(buckets),
        "load": _load(buckets, seconds),
        "lately": {
            caller: {name: series[0] for name, series in figures.items()}
            for caller, figures in _load([_merged(latest)], [sum(lately)]).items()
        },
    }


def _latest(store: Store, window: Window, size: int, now: float) -> tuple[int, list[Sums], list[float]]:
    """When the first bucket starts, the buckets, and how many seconds of each have passed."""
    numbers = range(int(now // window.step) - size + 1, int(now // window.step) + 1)
    seconds = [min(window.step, now - number * window.step) for number in numbers]
    return numbers[0] * window.step, store.sums([window.bucket(number) for number in numbers]), seconds


def _merged(buckets: Sequence[Sums]) -> Sums:
    return {name: sum(sums.get(name, 0.0) for sums in buckets) for name in _names(buckets)}


def _names(buckets: Sequence[Sums]) -> list[str]:
    return sorted({name for sums in buckets for name in sums})


def _results(buckets: Sequence[Sums]) -> list[dict[str, Any]]:
    groups = [name.removeprefix("count ") for name in _names(buckets) if name.startswith("count ")]
    return [
        {
            **dict(zip(("caller", "kind", "outcome"), group.split(" ", 2), strict=True)),
            "counts": [round(sums.get(f"count {group}", 0)) for sums in buckets],
            "rewards": [round(sums.get(f"reward {group}", 0), 4) for sums in buckets],
        }
        for group in groups
    ]


def _load(buckets: Sequence[Sums], seconds: Sequence[float]) -> dict[str, dict[str, list[float | None]]]:
    names, load = _names(buckets), {}
    watched = [sums.get(_WATCHED, 0.0) for sums in buckets]

    def mean(name: str, over: Sequence[float]) -> list[float | None]:
        return [_ratio(sums.get(name, 0.0), whole) for sums, whole in zip(buckets, over, strict=True)]

    for caller in {name.split(" ")[1] for name in names if name != _WATCHED}:
        counted = [name for name in names if name.startswith(f"count {caller} ")]
        counts = [sum(sums.get(name, 0.0) for name in counted) for sums in buckets]
        load[caller] = {
            "slots": mean(f"slots {caller}", watched),
            "queued": mean(f"queued {caller}", watched),
            "wait": mean(f"waited {caller}", counts),
            # Results are written once a second, so a younger bucket would give a wild rate.
            "rate": [_ratio(n, t) if t >= 3 else None for n, t in zip(counts, seconds, strict=True)],
        }
    return load


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
