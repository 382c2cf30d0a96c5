"""Progress pays, and nearer is better."""

import itertools
from collections.abc import Iterator, Sequence

from gaugeblock_evaluation.validation.part.claims import Claim, Variant
from gaugeblock_evaluation.validation.part.families import faults
from gaugeblock_evaluation.validation.part.features import Feature, Placed
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.programs import program

_TOLERANCES_OFF = (2, 4, 8)


def progress(part: Part) -> Iterator[Claim]:
    features = part.features
    orders = features, features[::-1], features[1::2] + features[::2]
    stages = ([_having(part, order[:count]) for count in range(len(order) + 1)] for order in orders)
    for before, after in dict.fromkeys(pair for each in stages for pair in itertools.pairwise(each)):
        yield Claim("a feature added", after, "more than", (before,))


def nearness(part: Part) -> Iterator[Claim]:
    for place, feature in enumerate(part.features):
        dimension = feature.dimensions[place % len(feature.dimensions)]
        ladders = [[faults.resized(part, feature, dimension, off) for off in _TOLERANCES_OFF]]
        if isinstance(feature, Placed):
            ladders.append([faults.moved(part, feature, feature.axes[0], off) for off in _TOLERANCES_OFF])
        for ladder in ladders:
            for nearer, further in itertools.combinations(ladder, 2):
                yield Claim("against further off", nearer, "no less than", (further,))
            for attempt in ladder:
                yield Claim("against left out", attempt, "no less than", (faults.missing(part, feature),))


def _having(part: Part, chosen: Sequence[Feature]) -> Variant:
    kept = [feature for feature in part.features if feature in chosen]
    name = ", ".join(["the body", *(feature.name for feature in kept)])
    text = program(part, [feature.step() for feature in kept])
    return Variant(part, name, text, right=len(kept) == len(part.features))
