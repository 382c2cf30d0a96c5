"""Hedging does not pay: several guesses at one feature, against the best of them alone."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from gaugeblock_evaluation.validation.part.claims import Claim, Variant
from gaugeblock_evaluation.validation.part.features import Feature, Placed
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import Prism
from gaugeblock_evaluation.validation.part.programs import program


def claims(part: Part) -> Iterator[Claim]:
    lead, unit = part.lead, part.tolerance
    far = {
        f"at spare place {place}": replace(lead, site=lead.site.shifted(*offset))
        for place, offset in enumerate(part.spare, 1)
    }
    yield _hedge("guesses apart", part, lead, far)
    yield _hedge("guesses apart", part, lead, {"+4 tolerances along x": lead.moved("x", 4 * unit), **far})
    # With another feature missing, or the right guess alone would pass and nothing could beat it.
    yield _hedge("guesses apart", part, lead, {"right": lead, **far}, lacking=part.others[-1])
    for feature in [feature for feature in part.features if isinstance(feature, Placed)][:3]:
        axis = feature.axes[0]
        guesses = {f"{off:+} tolerances along {axis}": feature.moved(axis, off * unit) for off in (4, -4)}
        yield _hedge("guesses overlapping", part, feature, guesses)
    yield _hedge("guesses overlapping", part, lead, _stepped(lead, unit))


def _stepped(feature: Prism, unit: float) -> dict[str, Prism]:
    across = feature.dimensions[0]
    extent = "blind" if feature.extent == "through" else feature.extent
    short = replace(feature, extent=extent, depth=feature.depth / 2)
    return {"wide and short": short.resized(across, 6 * unit), "narrow": feature.resized(across, -6 * unit)}


def _hedge(
    family: str, part: Part, feature: Feature, guesses: Mapping[str, Feature], lacking: Feature | None = None
) -> Claim:
    rest = replace(part, others=tuple(other for other in part.others if other != lacking))
    aside = f"; {lacking.name} missing" if lacking else ""

    def making(*names: str) -> Variant:
        steps = rest.replacing(feature, *(guesses[name] for name in names))
        return Variant(part, f"{feature.name}: {' and '.join(names)}{aside}", program(part, steps))

    return Claim(family, making(*guesses), "no more than", tuple(map(making, guesses)))
