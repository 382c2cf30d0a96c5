"""Whether a shape is right but for a shift, a turn or a scale. Runs in an inspector that reads no BREP."""

import functools
import json

import numpy as np

from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.poses import Pose
from gaugeblock_workers.shape import placements
from gaugeblock_workers.shape.compare import overlap
from gaugeblock_workers.shape.facts import Misplacement
from gaugeblock_workers.shape.meshes import Mesh
from gaugeblock_workers.shape.moves import Move
from gaugeblock_workers.shape.placements import Body

# A move is the cause only if it leaves at most this share of the loss.
_MOST_LEFT = 0.25
# A guess from a few points may be this many times too high.
_LEEWAY = 2
# An alignment is advised if its IoU comes this near to that of the best move.
_NO_WORSE = 0.01
_FIRST_POINTS, _SCREENED, _TRIED = 32, 48, 2


def _body(data: bytes, as_model: bool) -> Body:
    return Body(Model.from_bytes(data).volume if as_model else Mesh.from_bytes(data))


_reference = functools.lru_cache(maxsize=4)(_body)


def transform(meshes: bytes, *, split: int, iou: float, as_models: bool, right: float, least: float) -> bytes:
    """`meshes` is the reference's, and from `split` on the answer's, which has `iou` as it was compared.

    A move must give it an IoU of `least`, and one that gives it `right` ends the search.
    """
    reference, answer = _reference(meshes[:split], as_models), _body(meshes[split:], as_models)
    allowed = min(1 - least, _MOST_LEFT * (1 - iou))
    best = _search(answer, reference, allowed, right) if answer.resembles(reference) else None
    return json.dumps(best and _named(*best, answer, reference, least), default=vars).encode()


def _search(answer: Body, reference: Body, allowed: float, right: float) -> tuple[Pose, float] | None:
    """The simplest explanations first. Whatever a guess says, only the scorer's own IoU makes a claim."""
    best = None
    same_size = abs((answer.inertia.unit / reference.inertia.unit) ** 3 - 1) <= allowed
    for rotations_for in (placements.unturned, placements.turns):
        rotations = rotations_for(answer, reference)
        for scaled in (False, True) if same_size else (True,):
            poses = list(placements.placed(answer, reference, rotations, scaled))
            for pose in _likeliest(poses, answer, reference, allowed):
                vertices = pose.scale * answer.mesh.vertices @ pose.rotation.T + pose.shift
                iou = _iou(answer.mesh._replace(vertices=vertices).in_box_of(reference.mesh), reference)
                if iou >= max(1 - allowed, right):
                    return pose, iou
                if iou >= 1 - allowed:
                    # Or a lucky turn of a nearly symmetric part would be blamed for a plain shift.
                    best, allowed = (pose, iou), _MOST_LEFT * (1 - iou)
    return best


def _named(pose: Pose, iou: float, answer: Body, reference: Body, least: float) -> Misplacement | None:
    if not (move := Move(pose, answer, reference)).faults:
        return None
    boxed = 0.0 if "turned" in move.faults else _iou(answer.mesh.in_box_of(answer.mesh), reference)
    if boxed >= max(least, iou - _NO_WORSE):
        return Misplacement(move.faults, move.summary, move.placement, boxed, {"align": "unit-box"})
    return Misplacement(move.faults, move.summary, move.placement, iou, None)


def _iou(aligned: Mesh, reference: Body) -> float:
    return round(overlap(aligned, reference.solid), 6)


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
