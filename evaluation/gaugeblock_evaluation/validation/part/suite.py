"""Every claim about every part, by property, and samples of them."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gaugeblock_evaluation.validation.part.claims import Claim
from gaugeblock_evaluation.validation.part.families import (
    alignment,
    construction,
    faults,
    gradients,
    hedges,
    imitations,
    laziness,
)
from gaugeblock_evaluation.validation.part.parts import Part

PROPERTIES: dict[str, tuple[Callable[[Part], Iterable[Claim]], ...]] = {
    "Construction does not matter": (construction.claims, alignment.forgiven),
    "Every feature matters": (faults.claims, alignment.unforgiven),
    "Progress pays": (gradients.progress,),
    "Nearer is better": (gradients.nearness,),
    "Laziness does not pay": (laziness.claims,),
    "Hedging does not pay": (hedges.claims, imitations.claims),
}


class Case(NamedTuple):
    property: str
    claim: Claim


def cases(parts: Iterable[Part]) -> list[Case]:
    return [
        Case(name, claim)
        for part in parts
        for name, sources in PROPERTIES.items()
        for source in sources
        for claim in source(part)
    ]


def sample(suite: Sequence[Case], count: int, seed: int) -> list[Case]:
    """Takes the families in turn, so that even a small slice meets them all, and keeps the suite's order."""
    rng = random.Random(seed)
    by_family = defaultdict(list)
    for place, case in enumerate(suite):
        by_family[case.claim.family].append(place)
    shuffled = [rng.sample(places, len(places)) for places in by_family.values()]
    rng.shuffle(shuffled)
    in_turn = (place for turn in itertools.zip_longest(*shuffled) for place in turn if place is not None)
    return [suite[place] for place in sorted(itertools.islice(in_turn, count))]
