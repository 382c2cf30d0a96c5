"""From a comparison to a verdict."""

import dataclasses

from gaugeblock.kinds.part.feedback import UNBUILT_METRICS
from gaugeblock.results import Check, Result
from gaugeblock.text import printable
from gaugeblock_workers.part.facts import Comparison, Entry
from gaugeblock_workers.programs import BUILT_FLOOR, unbuilt
from gaugeblock_workers.sandbox.faults import NotBuilt

SCORER = "1"
MOST_FOR_PARTIAL = 0.9
_MOST_ENTRIES, _MOST_NAMED = 256, 8
_INVALID = Check.of("gate:valid_solid", False, "the kernel finds the part invalid", "a valid solid")


def judge(found: Comparison, *, valid: bool) -> Result:
    within = f"within {found.tolerance:.3g} mm"
    counts = [
        Check.of(name, got == wanted, str(got), str(wanted))
        for name in ("bodies", "cavities", "through_holes")
        for got, wanted in [(getattr(found.answer, name), getattr(found.reference, name))]
    ]
    checks = [
        *[_INVALID] * (not valid),
        *(_feature_check(entry, within) for entry in _shortened(found.entries)),
        _check("stray geometry", not found.stray, found.stray or "none", "none"),
        *counts,
    ]
    failures = [f"{check.name}: {check.detail}" for check in checks if not check.passed]
    reward = round(BUILT_FLOOR + (MOST_FOR_PARTIAL - BUILT_FLOOR) * found.progress, 6) if failures else 1.0
    reward = reward if valid else BUILT_FLOOR
    more = [f"and {len(failures) - _MOST_NAMED} more"] * (len(failures) > _MOST_NAMED)
    return Result(
        kind="part",
        status="scored",
        scorer=SCORER,
        reward=reward,
        outcome="gated" if not valid else "partial" if failures else "pass",
        detail="; ".join(failures[:_MOST_NAMED] + more) or f"every feature is {within}, with nothing stray",
        checks=checks,
        metrics={
            "part_reward": reward,
            "built": 1.0,
            "valid": float(valid),
            "iou": found.iou,
            "features_found": sum(each.found for each in found.entries) / sum(e.count for e in found.entries),
            "stray": float(bool(found.stray)),
            "topology_matches": float(all(check.passed for check in counts)),
        },
        measured={
            name: value
            for name, value in dataclasses.asdict(found).items()
            if name in ("answer", "reference", "tolerance", "placement")
        }
        | {"features": {printable(entry.name): entry.noun for entry in _shortened(found.entries)}},
    )


def unmeshed() -> Result:
    """For a part that has a volume, but is too broken to be compared."""
    return Result(
        kind="part",
        status="scored",
        scorer=SCORER,
        reward=BUILT_FLOOR,
        outcome="gated",
        detail=f"{_INVALID.name}: {_INVALID.detail}",
        checks=[_INVALID],
        metrics={**UNBUILT_METRICS, "part_reward": BUILT_FLOOR, "built": 1.0},
    )


def not_built(failure: NotBuilt) -> Result:
    return unbuilt(failure, "part", SCORER, UNBUILT_METRICS)


def _feature_check(entry: Entry, within: str) -> Check:
    if entry.count == 1:
        return _check(entry.name, entry.found == 1, entry.flaw or "found", within)
    measured = "; ".join(filter(None, [f"{entry.found} found", entry.flaw]))
    return _check(entry.name, entry.found == entry.count, measured, f"{entry.count}, {within}")


def _check(name: str, passed: bool, measured: str, wanted: str) -> Check:
    measured = printable(measured)
    return Check(name=printable(name), passed=passed, detail=measured, measured=measured, wanted=wanted)


def _shortened(entries: list[Entry]) -> list[Entry]:
    """The smallest features share the last entry, so that a result stays small."""
    if len(entries) <= _MOST_ENTRIES:
        return entries
    rest = entries[_MOST_ENTRIES - 1 :]
    count, found = sum(entry.count for entry in rest), sum(entry.found for entry in rest)
    flaw = next((f"{entry.name}: {entry.flaw}" for entry in rest if entry.flaw), "")
    return [*entries[: _MOST_ENTRIES - 1], Entry(f"{count:,} more features", count, found, flaw)]
