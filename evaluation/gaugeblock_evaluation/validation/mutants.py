"""The two suites. Each mutant is the right part for one eval spec, with one change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, get_args

from gaugeblock import PlateSpec
from gaugeblock.submissions import CadScorer
from gaugeblock.tasks.sampler import specs
from gaugeblock_evaluation.validation.parts import Feature, Hole, Method, Part, Target

KNOWN_LIMITATION = "known_limitation"

Changes: TypeAlias = dict[str, Part]

_CUTTERS: tuple[Method, ...] = ("drilled", "two-way cutter", "two abutting cutters")
_OTHER_METHODS: tuple[Method, ...] = (
    "extruded rectangle",
    "construction rectangle",
    "built elsewhere and moved back",
)
_EXTRA_FEATURES: list[Feature] = [feature for feature in get_args(Feature) if feature != "sealed cavity"]


@dataclass(frozen=True)
class Mutant:
    spec: PlateSpec
    target: Target
    family: str
    change: str
    part: Part


def mutants(suite: CadScorer) -> Iterator[Mutant]:
    for spec in specs("eval"):
        target = Target(*spec.dimensions)
        for family, changes in _SUITES[suite](target).items():
            for change, part in changes.items():
                yield Mutant(spec, target, family, change, part)


def _loose_suite(target: Target) -> dict[str, Changes]:
    return {
        "benign": _built_by(target, *_CUTTERS) | _featuring(target, "corner fillets"),
        "within_tol": _resized(target, 0.4)
        | _rebored(target, 0.1)
        | _shifted(target, 0.3)
        | _raised(target, 0.3),
        "exact_limit": _rebored(target, 0.2) | _raised(target, 0.5),
        "beyond_tol": _resized(target, 0.6)
        | _rebored(target, 0.3)
        | _shifted(target, 0.7)
        | _raised(target, 0.7),
        **_common_families(target),
        KNOWN_LIMITATION: _breakout(target),
    }


def _strict_suite(target: Target) -> dict[str, Changes]:
    def off_by(step: float) -> Changes:
        return (
            _resized(target, step) | _rebored(target, step) | _shifted(target, step) | _raised(target, step)
        )

    right = target.part()
    notch_fits = target.length / 2 - target.margin > target.diameter + 0.5
    features = [feature for feature in _EXTRA_FEATURES if notch_fits or feature != "edge notch"]
    return {
        "benign": _built_by(target, *_CUTTERS, *_OTHER_METHODS)
        | {"holes in reverse order": replace(right, holes=right.holes[::-1])},
        "within_tol": off_by(0.05),
        "exact_limit": _rebored(target, 0.1)
        | {"one hole +0.1 in X": _one_hole(right, x=right.holes[0].x + 0.1)}
        | _raised(target, 0.1),
        "beyond_tol": off_by(0.15),
        "grid_error": _resized(target, 0.25) | _rebored(target, 0.2) | _shifted(target, 0.25) | off_by(0.5),
        **_common_families(target),
        "extra_feature": _featuring(target, *features) | _breakout(target),
    }


def _common_families(target: Target) -> dict[str, Changes]:
    right, blind = target.part(), 0.6 * target.thickness

    def all_holes(depth: float) -> Part:
        return replace(right, holes=tuple(replace(hole, depth=depth) for hole in right.holes))

    return {
        "count": {
            "a hole dropped": replace(right, holes=right.holes[1:]),
            "a centre hole added": replace(right, holes=(*right.holes, Hole(0, 0, target.diameter))),
        },
        "diameter": {"one hole 1.0 larger": _one_hole(right, diameter=target.diameter + 1)},
        "gate": {
            "all holes blind": all_holes(blind),
            "one hole blind": _one_hole(right, depth=blind),
            "holes 0.005 short": all_holes(target.thickness - 0.005),
            **_featuring(target, "sealed cavity"),
        },
    }


def _built_by(target: Target, *methods: Method) -> Changes:
    return {method: replace(target.part(), method=method) for method in methods}


def _featuring(target: Target, *features: Feature) -> Changes:
    size = round(min(2, target.margin - target.diameter / 2 - 1), 1)
    return {feature: replace(target.part(), feature=feature, corner_size=size) for feature in features}


def _resized(target: Target, step: float) -> Changes:
    """The holes follow the edges."""
    return _both_ways(target, step, "length", "width", "thickness")


def _rebored(target: Target, step: float) -> Changes:
    return _both_ways(target, step, "diameter")


def _both_ways(target: Target, step: float, *names: str) -> Changes:
    return {
        f"{name} {by:+}": replace(target, **{name: getattr(target, name) + by}).part()
        for name in names
        for by in (step, -step)
    }


def _shifted(target: Target, step: float) -> Changes:
    right = target.part()
    moved_holes = tuple(replace(hole, x=hole.x + step) for hole in right.holes)
    return {
        f"pattern {step:+} in X": replace(right, holes=moved_holes),
        f"one hole {step:+} in Y": _one_hole(right, y=right.holes[0].y + step),
        f"plate alone {step:+} in X": replace(right, centre_x=step),
        f"whole part {step:+} in X": replace(right, centre_x=step, holes=moved_holes),
    }


def _raised(target: Target, step: float) -> Changes:
    return {f"whole part {step:+} in Z": replace(target.part(), centre_z=step)}


def _breakout(target: Target) -> Changes:
    return {"breakout": _one_hole(target.part(), x=target.length / 2 - target.diameter / 4)}


def _one_hole(part: Part, **changes: float) -> Part:
    return replace(part, holes=(replace(part.holes[0], **changes), *part.holes[1:]))


_SUITES: dict[CadScorer, Callable[[Target], dict[str, Changes]]] = {
    "0.4.0": _loose_suite,
    "0.5.0": _strict_suite,
}
