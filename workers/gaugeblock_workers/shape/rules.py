"""From a comparison to a verdict."""

import dataclasses

from gaugeblock.kinds.shape.feedback import UNBUILT_SHAPE_METRICS
from gaugeblock.results import Check, Result
from gaugeblock_workers import references
from gaugeblock_workers.programs import unbuilt
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.facts import Comparison

SCORER = "1"


def judge(found: Comparison, threshold: float, *, valid: bool) -> Result:
    answer, reference = found.answer, found.reference
    overlap = Check.of("iou", found.iou >= threshold, f"{found.iou:g}", f"{threshold:g} or more")
    counts = [
        Check.of(name, got == wanted, str(got), str(wanted))
        for name, got, wanted in (
            ("bodies", answer.bodies, reference.bodies),
            ("through_holes", answer.through_holes, reference.through_holes),
        )
    ]
    failures = [f"{check.name} is {check.detail}" for check in (overlap, *counts) if not check.passed]
    return Result(
        kind="shape",
        status="scored",
        scorer=SCORER,
        reward=found.iou,
        outcome="partial" if failures else "pass",
        detail="; ".join(failures) or f"iou is {found.iou:g}, and the bodies and through holes match",
        checks=[overlap, *counts],
        metrics={
            "built": 1.0,
            "valid": float(valid),
            "iou": found.iou,
            "chamfer": found.chamfer,
            "volume_ratio": found.volume_ratio,
            "topology_matches": float(all(check.passed for check in counts)),
        },
        measured={"answer": dataclasses.asdict(answer), "reference": dataclasses.asdict(reference)},
    )


def not_built(failure: NotBuilt) -> Result:
    return unbuilt(failure, "shape", SCORER, UNBUILT_SHAPE_METRICS)


def bad_reference(why: str) -> Result:
    return references.bad_reference("shape", why)
