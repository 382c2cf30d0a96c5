"""The turns that might take an answer onto its reference, from what stands out on each."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, lengths, units
from gaugeblock_workers.geometry.inertia import Inertia
from gaugeblock_workers.part.model import Model

_AXES, _SPOKES, _RIVAL_FACES, _MARKS = 10, 96, 12, 2


class Landmarks:
    """Lengths are in units of the cube root of the volume, which no speck or whisker moves."""

    def __init__(self, model: Model) -> None:
        self._boundary = model.boundary
        self.centre, self.unit, self._moments = Inertia.of(model.volume)

    @cached_property
    def principal(self) -> Floats:
        """The axes of inertia both ways, with the one that differs most from the others first."""
        values, vectors = np.linalg.eigh(self._moments)
        axes = vectors.T if values[1] - values[0] > values[2] - values[1] else vectors.T[::-1]
        return np.concatenate([axes, -axes])

    @cached_property
    def flats(self) -> Floats:
        """The directions that flat faces have, the largest area first."""
        boundary = self._boundary
        curved = np.bincount(boundary.faces, np.abs(boundary.bulges).sum(axis=1)) > 1e-7 * self.unit
        normals, areas = (each[~curved[boundary.faces]] for each in (boundary.directions, boundary.areas))
        _, first, which = np.unique(normals.round(3) + 0.0, axis=0, return_index=True, return_inverse=True)
        ranked: Floats = normals[first][np.argsort(-np.bincount(which, areas), kind="stable")]
        return ranked

    @cached_property
    def faces(self) -> tuple[Floats, Floats]:
        """Each face's centroid from the centre, and the root of its area."""
        boundary, areas = self._boundary, self._boundary.face_areas
        moments = boundary.corners.mean(axis=1) * boundary.areas[:, None]
        centroids = (
            np.column_stack([np.bincount(boundary.faces, each) for each in moments.T]) / areas[:, None]
        )
        return (centroids - self.centre) / self.unit, np.sqrt(areas) / self.unit

    def traits(self, axis: Floats) -> Floats:
        """What a turn about `axis` leaves as it is, for each face: its radius, height and size."""
        centroids, sizes = self.faces
        return np.column_stack([lengths(np.cross(centroids, axis)), centroids @ axis, sizes])


def candidates(reference: Landmarks, answer: Landmarks) -> Floats:
    """Proper rotations only, so that a mirror image is never matched."""
    found = [np.eye(3)[None]]
    for axis, rivals in _axes(reference, answer):
        marks = _marks(reference.traits(axis))
        for rival in rivals:
            for spoke, spokes in _spokes(reference, answer, axis, rival, marks):
                frames = _frames(rival, spokes[lengths(np.cross(spokes, rival)) > 1e-6])
                found.append(_frames(axis, spoke[None]).transpose(0, 2, 1) @ frames)
    rotations = np.concatenate(found)
    first = np.unique(rotations.reshape(-1, 9).round(4) + 0.0, axis=0, return_index=True)[1]
    distinct: Floats = rotations[np.sort(first)]
    return distinct


def _axes(reference: Landmarks, answer: Landmarks) -> Iterator[tuple[Floats, Floats]]:
    """An axis of the reference, and those of the answer that it may be."""
    yield reference.principal[0], answer.principal
    if len(reference.flats):
        yield reference.flats[0], answer.flats[:_AXES]
        return
    # A ball with dimples has neither flats nor axes of inertia to speak of.
    (centroids, sizes), (theirs, their_sizes) = reference.faces, answer.faces
    if lengths(centroids[farthest := lengths(centroids).argmax()]) > 0.01:
        unlike = abs(lengths(theirs) - lengths(centroids[farthest])) + abs(their_sizes - sizes[farthest])
        likeliest = theirs[np.argsort(unlike, kind="stable")[:_AXES]]
        yield units(centroids[farthest]), units(likeliest[lengths(likeliest) > 1e-6])


def _spokes(
    reference: Landmarks, answer: Landmarks, axis: Floats, rival: Floats, marks: list[int]
) -> Iterator[tuple[Floats, Floats]]:
    """A direction across the reference's axis, and those across the answer's that it may be."""
    for own, theirs in ((reference.flats, answer.flats), (reference.principal, answer.principal)):
        for spoke in own[np.abs(own @ axis) < 0.95][:1]:
            yield spoke, theirs[np.abs(theirs @ rival - spoke @ axis) < 0.05][:_SPOKES]
    traits, their_traits = reference.traits(axis), answer.traits(rival)
    for mark in marks:
        unlike = np.abs(their_traits - traits[mark]).sum(axis=1)
        likeliest = np.argsort(unlike, kind="stable")[:_RIVAL_FACES]
        yield reference.faces[0][mark], answer.faces[0][likeliest[unlike[likeliest] < unlike.min() + 0.1]]


def _marks(traits: Floats) -> list[int]:
    """Faces off the axis that have the fewest like them, such as a keyway among teeth."""
    _, first, counts = np.unique(traits.round(3), axis=0, return_index=True, return_counts=True)
    rarest = first[np.lexsort((-traits[first, 0], counts))]
    return [int(face) for face in rarest[traits[rarest, 0] > 0.01][:_MARKS]]


def _frames(axis: Floats, spokes: Floats) -> Floats:
    sides = units(np.cross(axis, spokes))
    return np.stack([np.broadcast_to(axis, sides.shape), sides, np.cross(axis, sides)], axis=1)
