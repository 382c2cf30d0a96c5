"""Every feature matters: one missing, extra, moved or resized by twice the tolerance."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from gaugeblock_evaluation.validation.part.claims import Claim, Variant
from gaugeblock_evaluation.validation.part.features import Axis, Feature, Placed
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import Prism, Round
from gaugeblock_evaluation.validation.part.programs import program

# Apart, since twice the tolerance moves a surface by 2 of them for a depth, but by 0.83 for a fillet.
_RESIZED = {
    "diameter": "diameter",
    "head_diameter": "diameter",
    "depth": "depth",
    "head_depth": "depth",
    "width": "width",
    "length": "width",
    "radius": "fillet radius",
    "leg": "chamfer",
}


def missing(part: Part, feature: Feature) -> Variant:
    return _changed(part, "missing", feature)


def moved(part: Part, feature: Placed, axis: Axis, tolerances: float) -> Variant:
    elsewhere = feature.moved(axis, tolerances * part.tolerance)
    return _changed(part, f"{tolerances:+} tolerances along {axis}", feature, elsewhere)


def resized(part: Part, feature: Feature, dimension: str, tolerances: float) -> Variant:
    other = feature.resized(dimension, tolerances * part.tolerance)
    return _changed(part, f"{dimension} {tolerances:+} tolerances", feature, other)


def claims(part: Part) -> Iterator[Claim]:
    for feature in part.features:
        yield Claim("missing", missing(part, feature))
        if isinstance(feature, Placed):
            for axis, tolerances in zip(feature.axes, (2, -2), strict=False):
                yield Claim("moved", moved(part, feature, axis, tolerances))
        for dimension, tolerances in itertools.product(feature.dimensions, (2, -2)):
            yield Claim(f"resized {_RESIZED[dimension]}", resized(part, feature, dimension, tolerances))
        if isinstance(feature, Prism) and len(feature.pattern) > 1:
            yield from _one_of_a_pattern(part, feature)
    for extra in _tiny_features(part):
        yield Claim("extra", Variant(part, extra.name, program(part, [*part.steps(), extra.step()])))


def _one_of_a_pattern(part: Part, feature: Prism) -> Iterator[Claim]:
    (x, y), *rest = feature.pattern
    fewer = replace(feature, pattern=tuple(rest))
    uneven = replace(feature, pattern=((x, y + 2 * part.tolerance), *rest))
    yield Claim("missing", _changed(part, "one missing", feature, fewer))
    yield Claim("moved", _changed(part, "one +2 tolerances along y", feature, uneven))


def _tiny_features(part: Part) -> list[Round]:
    site, unit = part.bare_site, part.tolerance
    return [
        Round("a tiny pit", site, "blind", 2 * unit, 4 * unit),
        Round("a tiny pin", site, "raised", 2 * unit, 4 * unit),
        Round("a tiny cavity", site.shifted(z=-3 * unit), "sealed", 2 * unit, 2 * unit),
    ]


def _changed(part: Part, change: str, old: Feature, *new: Feature) -> Variant:
    return Variant(part, f"{old.name}: {change}", program(part, part.replacing(old, *new)))
