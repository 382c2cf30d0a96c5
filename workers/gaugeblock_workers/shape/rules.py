"""From a comparison to a verdict."""

import dataclasses

from gaugeblock.kinds.shape.feedback import UNBUILT_SHAPE_METRICS, verdict
from gaugeblock.results import Result
from gaugeblock_workers import references
from gaugeblock_workers.programs import unbuilt
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.facts import Comparison, Misplacement

SCORER = "1"


def judge(
    found: Comparison, threshold: float, *, valid: bool, misplacement: Misplacement | None = None
) -> Result:
    facts = {"answer": found.answer, "reference": found.reference, "misplacement": misplacement}
    measured = {name: dataclasses.asdict(fact) for name, fact in facts.items() if fact}
    return Result(
        kind="shape",
        status="scored",
        scorer=SCORER,
        reward=found.iou,
        **verdict(found.iou, measured, threshold),
        metrics={
            "built": 1.0,
            "valid": float(valid),
            "iou": found.iou,
            "chamfer": found.chamfer,
            "volume_ratio": found.volume_ratio,
            "topology_matches": float(found.topology_matches),
        },
        measured=measured,
    )


def not_built(failure: NotBuilt) -> Result:
    return unbuilt(failure, "shape", SCORER, UNBUILT_SHAPE_METRICS)


def bad_reference(why: str) -> Result:
    return references.bad_reference("shape", why)
