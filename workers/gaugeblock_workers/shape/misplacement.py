"""Whether a shape is right but for a shift, a turn or a scale. Runs in an inspector that reads no BREP."""

import functools
import json
from collections.abc import Iterator

import numpy as np

from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.poses import Pose
from gaugeblock_workers.shape import placements
from gaugeblock_workers.shape.compare import overlap
from gaugeblock_workers.shape.facts import RIGHT_SHAPE, Misplacement
from gaugeblock_workers.shape.meshes import Mesh
from gaugeblock_workers.shape.moves import Move
from gaugeblock_workers.shape.placements import Body

# A move is the cause only if it leaves at most this share of the loss.
_MOST_LEFT = 0.25
# A guess from a few points may be this many times too high.
_LEEWAY = 2
_FIRST_POINTS, _SCREENED, _TRIED = 32, 48, 2


def _body(data: bytes, as_model: bool) -> Body:
    return Body(Model.from_bytes(data).volume if as_model else Mesh.from_bytes(data))


_reference = functools.lru_cache(maxsize=4)(_body)


def transform(meshes: bytes, *, split: int, iou: float, as_models: bool) -> bytes:
    """`meshes` is the reference's, and from `split` on the answer's, which has `iou` as it was compared."""
    reference, answer = _reference(meshes[:split], as_models), _body(meshes[split:], as_models)
    allowed = min(1 - RIGHT_SHAPE, _MOST_LEFT * (1 - iou))
    found = _search(answer, reference, allowed) if answer.resembles(reference) else None
    return json.dumps(found, default=vars).encode()


def _search(answer: Body, reference: Body, allowed: float) -> Misplacement | None:
    """Whatever a guess says, only the scorer's own IoU makes a claim."""

    def iou_of(aligned: Mesh) -> float:
        return round(overlap(aligned, reference.solid), 6)

    for pose in _promising(answer, reference, allowed):
        moved = answer.mesh._replace(
            vertices=pose.scale * answer.mesh.vertices @ pose.rotation.T + pose.shift
        )
        if (iou := iou_of(moved.in_box_of(reference.mesh))) < 1 - allowed:
            continue
        if not (move := Move(pose, answer, reference)).faults:
            return None
        fix = None
        if (
            "turned" not in move.faults
            and (boxed := iou_of(answer.mesh.in_box_of(answer.mesh))) >= RIGHT_SHAPE
        ):
            iou, fix = boxed, {"align": "unit-box"}
        return Misplacement(move.faults, move.summary, move.placement, iou, fix)
    return None


def _promising(answer: Body, reference: Body, allowed: float) -> Iterator[Pose]:
    """The simplest explanations first, and of each sort only the likeliest."""
    same_size = abs((answer.inertia.unit / reference.inertia.unit) ** 3 - 1) <= allowed
    for rotations_for in (placements.unturned, placements.turns):
        rotations = rotations_for(answer, reference)
        for scaled in (False, True) if same_size else (True,):
            poses = list(placements.placed(answer, reference, rotations, scaled))
            yield from _likeliest(poses, answer, reference, allowed)


def _likeliest(poses: list[Pose], answer: Body, reference: Body, allowed: float) -> list[Pose]:
    if poses:
        rough = placements.likely_losses(poses, answer, reference, _FIRST_POINTS)
        best = np.argsort(rough.round(3), kind="stable")[:_SCREENED]
        poses = [poses[index] for index in best if rough[index] <= _LEEWAY**2 * allowed]
    if not poses:
        return []
    losses = placements.likely_losses(poses, answer, reference)
    # Of the turns that fit a symmetric part equally, the one about the origin is what its program did.
    ranks = [
        (loss > 1.5 * losses.min() + 1e-4, bool(np.abs(pose.shift).max() > reference.noticed), index)
        for index, (pose, loss) in enumerate(zip(poses, losses, strict=True))
        if loss <= _LEEWAY * allowed
    ]
    return [poses[index] for *_, index in sorted(ranks)[:_TRIED]]
