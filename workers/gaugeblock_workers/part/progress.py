"""How much of the reference an answer has built, from 0 to 1."""

import math

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask
from gaugeblock_workers.part.likeness import misshapen_by
from gaugeblock_workers.part.matching import Matching
from gaugeblock_workers.part.surplus import Surplus, find_surplus
from gaugeblock_workers.part.target import Target

_SQUARE, _ASKEW = 10.0, 35.0  # degrees between normals, for all of the credit and for none
_ONE_GUESS = 1.25
_STRAY_WEIGHT, _SHAPE_WEIGHT = 0.5, 0.5
_MOST_FOR_A_BLOCK, _STEEPEST = 0.25, 8.0


def progress(matching: Matching, extras: int) -> float:
    """`extras` counts bodies, cavities, through holes and loose faces that the reference lacks."""
    target, surplus = matching.target, find_surplus(matching)
    surfaces = np.bincount(target.feature_of)
    # Squared, so that half of each of two features is worth less than the whole of one.
    credits = (np.bincount(target.feature_of, _surface_credits(matching, surplus)) / surfaces) ** 2
    stray_faces = matching.answer.shares(surplus.strays.astype(float)).sum() + extras
    # Averaged by weight and not by count, or a pattern of a thousand faces would make wrong guesses free.
    typical_surface = target.weights @ (target.weights / surfaces)
    return float(credits @ target.weights / (1 + _STRAY_WEIGHT * stray_faces * typical_surface))


def steepness(target: Target) -> float:
    """The power of progress that keeps the bounding block's share low, where it would not be."""
    block = progress(Matching(target, target.block()), 0)
    if len(target.model.features) < 2 or not _MOST_FOR_A_BLOCK < block < 1:
        return 1.0
    return min(math.log(_MOST_FOR_A_BLOCK) / math.log(block), _STEEPEST)


def closeness(distances: Floats, cosines: Floats, target: Target) -> Floats:
    squareness = (_ASKEW - np.degrees(np.arccos(cosines.clip(-1, 1)))) / (_ASKEW - _SQUARE)
    product: Floats = _nearness(distances, target) * squareness.clip(0, 1)
    return product


def _nearness(distances: Floats, target: Target) -> Floats:
    """1 within the tolerance and 0 out of reach. Each halving of a distance earns as much as the last."""
    lost = np.log(np.maximum(distances / target.tolerance, 1)) / math.log(target.reach / target.tolerance)
    nearness: Floats = np.maximum(1 - lost, 0)
    return nearness


def _surface_credits(matching: Matching, surplus: Surplus) -> Floats:
    target, wanted, given = matching.target, matching.wanted, matching.given
    near = closeness(wanted.facing.distances, wanted.cosines, target)
    # Two guesses that overlap are as near as either alone, but have the feature's shape no longer.
    alike = _nearness(misshapen_by(matching, near), target)
    earned = target.shares(near * (1 - _SHAPE_WEIGHT * (1 - alike)))
    imitated = _claims(matching, surplus.backs, given.nearest.triangles)
    guesses = _claims(matching, np.isfinite(given.facing.distances), given.facing.triangles)
    credits: Floats = np.maximum(earned - imitated, 0) / np.maximum(guesses - _ONE_GUESS + 1, 1)
    return credits


def _claims(matching: Matching, which: Mask, triangles: Indices) -> Floats:
    """How many times over these samples cover each wanted surface. No one face covers it more than once."""
    target, answer = matching.target, matching.answer
    surfaces, areas = target.owners[triangles[which]], np.repeat(answer.areas, answer.each)[which]
    shares = np.minimum(areas / target.areas[surfaces], 1) / answer.each
    return np.bincount(surfaces, shares, len(target.areas)).astype(np.float64)
