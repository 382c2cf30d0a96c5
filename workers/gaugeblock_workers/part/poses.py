"""Finding where an answer lies, so that it can be compared wherever it was built."""

from typing import NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, dots, lengths
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.progress import closeness
from gaugeblock_workers.part.rotations import Landmarks, candidates
from gaugeblock_workers.part.target import Target

_FREEDOMS = {"translate": 3, "rigid": 6, "similar": 7}
_SCREENED, _MISSES_KEPT, _FITTED, _JUDGED = 48, 16, 400, 4000
_ROUNDS, _STEPS = 6, 14


class Pose(NamedTuple):
    """From the answer's coordinates to the reference's."""

    rotation: Floats
    scale: float
    shift: Floats


AS_BUILT = Pose(np.eye(3), 1.0, np.zeros(3))


class _Fit(NamedTuple):
    pose: Pose
    score: float
    misses: Indices


class PoseSearch:
    """The reference's samples are moved to the answer, so a speck or whisker of its own draws none."""

    def __init__(self, target: Target, answer: Model, align: str) -> None:
        self._target, self._answer, self._freedoms = target, answer, _FREEDOMS[align]
        self._finder = Finder(answer.boundary)
        self._wanted, self._given = Landmarks(target.model), Landmarks(answer)
        self._scale = self._wanted.unit / self._given.unit if align == "similar" else 1.0

    def best(self) -> Pose:
        rotations = candidates(self._wanted, self._given) if self._freedoms > 3 else np.eye(3)[None]
        starts = [self._centred(rotation, self._scale) for rotation in rotations]
        scores, fits = self._scores(starts, self._spread(_SCREENED)).sum(axis=1), list[_Fit]()
        for _ in range(min(_ROUNDS, len(starts))):
            fits.append(fit := self._fitted(starts[chosen := int(scores.argmax())]))
            if not len(fit.misses):
                return fit.pose
            # On a nearly symmetric part only these few samples tell the right turn from its like.
            scores += self._scores(starts, _thinned(fit.misses, _MISSES_KEPT)).sum(axis=1)
            scores[np.einsum("nij,ij->n", rotations, rotations[chosen]) > 3 - 1e-4] = -np.inf
        fits += map(self._fitted, self._by_corners(max(fits, key=lambda fit: fit.score).pose.rotation))
        return max(fits, key=lambda fit: fit.score).pose

    def _centred(self, rotation: Floats, scale: float) -> Pose:
        return Pose(rotation, scale, self._wanted.centre - scale * rotation @ self._given.centre)

    def _by_corners(self, rotation: Floats) -> list[Pose]:
        """A large feature that is missing moves the centre and the volume, but seldom every side."""
        wanted, given = self._target.model.volume.vertices, self._answer.volume.vertices @ rotation.T
        scale = (
            float(np.median(np.ptp(wanted, axis=0) / np.ptp(given, axis=0))) if self._freedoms == 7 else 1.0
        )
        return [
            Pose(rotation, scale, end(wanted, axis=0) - scale * end(given, axis=0))
            for end in (np.min, np.max)
        ]

    def _spread(self, most: int) -> Indices:
        return _thinned(np.arange(len(self._target.samples.points)), most)

    def _scores(self, poses: list[Pose], which: Indices) -> Floats:
        """For each pose, how nearly the answer meets each of these samples."""
        points, normals, _ = self._target.samples.only(which)
        rotations, scales, shifts = map(np.array, zip(*poses, strict=True))
        moved = (points - shifts[:, None]) @ rotations / scales[:, None, None]
        found = self._finder.nearest(moved.reshape(-1, 3), self._answer.boundary.sag)
        cosines = dots((normals @ rotations).reshape(-1, 3), found.normals)
        distances = found.distances * np.repeat(scales, len(which))
        return closeness(distances, cosines, self._target).reshape(len(poses), -1)

    def _fitted(self, pose: Pose) -> _Fit:
        """Iterated closest points, which heed fewer and fewer of those that do not fit."""
        target, samples = self._target, self._target.samples.only(self._spread(_FITTED))
        for width in np.geomspace(2 * target.reach, target.tolerance / 2, _STEPS):
            rotation, scale, shift = pose
            found = self._finder.nearest((samples.points - shift) @ rotation / scale)
            points, normals = scale * found.points @ rotation.T + shift, found.normals @ rotation.T
            roots = (dots(normals, samples.normals) > 0.7) / (1 + (scale * found.distances / width) ** 2)
            arms = (points - self._wanted.centre) / target.diagonal
            levers = np.column_stack([normals, np.cross(arms, normals), dots(arms, normals)])
            system = (
                levers[:, : self._freedoms] * roots[:, None],
                dots(samples.points - points, normals) * roots,
            )
            step = np.zeros(7)
            step[: self._freedoms] = np.linalg.lstsq(*system, rcond=1e-4)[0].clip(-2 * width, 2 * width)
            turn, growth = _rotation(step[3:6] / target.diagonal), float(np.exp(step[6] / target.diagonal))
            shift = growth * turn @ (shift - self._wanted.centre) + self._wanted.centre + step[:3]
            pose = Pose(turn @ rotation, growth * scale, shift)
        judged = self._spread(max(_JUDGED, 2 * len(target.areas)))
        scores = self._scores([pose], judged)[0]
        return _Fit(pose, float(scores.mean()), judged[scores < 0.99])


def _thinned(indices: Indices, most: int) -> Indices:
    kept: Indices = indices[np.linspace(0, len(indices) - 1, min(most, len(indices))).astype(int)]
    return kept


def _rotation(vector: Floats) -> Floats:
    """About this vector, by its length."""
    angle, skew = float(lengths(vector)), np.cross(np.eye(3), vector)
    rotation: Floats = (
        np.eye(3) + np.sinc(angle / np.pi) * skew + np.sinc(angle / 2 / np.pi) ** 2 / 2 * skew @ skew
    )
    return rotation
