"""From two models to how they compare. Runs in an inspector that reads no BREP."""

import functools
import json
from typing import Any, NamedTuple

import numpy as np

from gaugeblock_workers.part.diagnosis import Diagnosis
from gaugeblock_workers.part.facts import Comparison, Placement
from gaugeblock_workers.part.inspection import Faults, inspect
from gaugeblock_workers.part.matching import Matching
from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.poses import AS_BUILT, Pose, PoseSearch
from gaugeblock_workers.part.progress import progress, steepness
from gaugeblock_workers.part.target import Target
from gaugeblock_workers.part.words import counted

# Booleans are exact to a share of the largest coordinate, so beyond this they would blur the reference.
_FARTHEST = 1e6
_NUDGE = (3e-11, 5e-11, 7e-11)  # meshes that coincide exactly take several times as long to intersect


class _Trial(NamedTuple):
    right: bool
    progress: float
    pose: Pose
    placed: Model
    matching: Matching
    faults: Faults


@functools.lru_cache(maxsize=4)
def _prepared(data: bytes) -> tuple[Target, float]:
    return (target := Target(Model.from_bytes(data))), steepness(target)


def transform(models: bytes, *, split: int, align: str) -> bytes:
    """`models` is the reference's, and from `split` on the answer's."""
    (target, power), answer = _prepared(models[:split]), Model.from_bytes(models[split:])
    best = _try(target, answer, AS_BUILT)
    if align != "none" and not best.right:
        aligned = _try(target, answer, PoseSearch(target, answer, align).best())
        best = max(best, aligned, key=lambda trial: (trial.right, trial.progress))
    diagnosis, loose = Diagnosis(best.matching, best.faults), _loose_faces(target, answer)
    comparison = Comparison(
        answer=answer.outline,
        reference=target.model.outline,
        tolerance=float(f"{target.tolerance:.6g}"),
        placement=Placement(*map(_plain, best.pose)),
        entries=diagnosis.entries(),
        stray=diagnosis.stray() or (counted(loose, "loose face") if loose else ""),
        progress=round(best.progress**power, 6),
        iou=round(_iou(best.placed, target), 6),
    )
    return json.dumps(comparison, default=vars).encode()


def _try(target: Target, answer: Model, pose: Pose) -> _Trial:
    placed = answer if pose is AS_BUILT else answer.placed(pose.scale * pose.rotation, pose.shift)
    given, wanted = answer.outline, target.model.outline
    surplus = [
        getattr(given, name) - getattr(wanted, name) for name in ("bodies", "cavities", "through_holes")
    ]
    surplus.append(_loose_faces(target, answer))
    matching = Matching(target, placed.boundary)
    faults = inspect(matching)
    earned = progress(matching, sum(max(count, 0) for count in surplus))
    return _Trial(not any(surplus) and not any(faults), earned, pose, placed, matching, faults)


def _loose_faces(target: Target, answer: Model) -> int:
    return max(answer.loose_faces - target.model.loose_faces, 0)


def _iou(answer: Model, target: Target) -> float:
    mesh = answer.volume.in_box_of(target.model.volume)
    if not np.abs(mesh.vertices).max() < _FARTHEST:
        return 0.0
    solid = mesh.solid().translate(_NUDGE)
    shared = (solid ^ target.solid).volume()
    return float(np.clip(shared / (solid.volume() + target.solid.volume() - shared), 0, 1))


def _plain(numbers: Any) -> Any:
    return (np.round(numbers, 9) + 0.0).tolist()
