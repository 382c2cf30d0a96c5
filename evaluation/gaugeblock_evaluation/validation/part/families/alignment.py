"""Each `align` forgives its own moves and no others."""

import random
from collections.abc import Iterator

from gaugeblock_evaluation.validation.part.claims import Alignment, Claim, Variant
from gaugeblock_evaluation.validation.part.features import Step
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import Round
from gaugeblock_evaluation.validation.part.programs import program
from gaugeblock_evaluation.validation.part.sites import number, numbers

_QUARTER_TURNS = "part = part.rotate((0, 0, 0), (1, 0, 0), 90).rotate((0, 0, 0), (0, 1, 0), 180)"
_MIRROR = 'part = part.mirror("YZ")'


def forgiven(part: Part) -> Iterator[Claim]:
    move, turn, scale = _pose(part)
    cases: list[tuple[Alignment, str, list[str]]] = [
        ("translate", "moved", [move]),
        ("rigid", "moved and turned", [turn, move]),
        ("rigid", "laid on another side", [_QUARTER_TURNS, move]),
        ("similar", "scaled", [scale]),
        ("similar", "moved, turned and scaled", [turn, move, scale]),
    ]
    if not part.chiral:
        cases.append(("rigid", "mirrored, which a turn undoes", [_MIRROR, turn]))
    for align, name, then in cases:
        variant = Variant(part, name, program(part, part.steps(), then), right=True, align=align)
        yield Claim(f"align {align}", variant)
    for name, debris in _debris(part).items():
        steps = [*part.steps(), debris]
        scaled = Variant(part, f"scaled, with a {name}", program(part, steps, [scale, move]), align="similar")
        placed = Variant(part, f"as placed, with a {name}", program(part, steps))
        yield Claim("speck or whisker", scaled, "about the same as", (placed,))


def unforgiven(part: Part) -> Iterator[Claim]:
    move, turn, scale = _pose(part)
    whole, lacking = part.steps(), part.steps(without=part.lead)
    lead, twice = part.lead, 2 * part.tolerance
    # A fit could share so small a fault out between the feature and the rest.
    shifted = part.replacing(lead, lead.moved("x", twice))
    wider = part.replacing(lead, lead.resized(lead.dimensions[0], twice))
    cases: list[tuple[Alignment, str, str]] = [
        ("none", "moved", program(part, whole, [move])),
        ("translate", "turned", program(part, whole, [turn])),
        ("rigid", "2% larger", program(part, whole, ["part = part.scale(1.02)"])),
        ("rigid", f"turned, without {part.lead.name}", program(part, lacking, [turn, move])),
        ("similar", f"scaled, without {part.lead.name}", program(part, lacking, [turn, scale])),
        ("rigid", f"turned, with {lead.name} moved by 2 tolerances", program(part, shifted, [turn, move])),
        ("similar", f"scaled, with {lead.name} wider by 2 tolerances", program(part, wider, [turn, scale])),
    ]
    for align, name, text in cases:
        yield Claim("wrong despite align", Variant(part, name, text, align=align))
    if part.chiral:
        yield Claim("mirror image", Variant(part, "mirrored", program(part, whole, [_MIRROR]), align="rigid"))


def _pose(part: Part) -> tuple[str, str, str]:
    """A move, a turn that is no symmetry of any part, and a scaling."""
    rng = random.Random(part.name)

    def vector(low: float, high: float) -> str:
        return numbers(*(round(rng.uniform(low, high), 2) * rng.choice((1, -1)) for _ in range(3)))

    return (
        f"part = part.translate(cq.Vector{vector(5, 150)})",
        f"part = part.rotate((0, 0, 0), {vector(0.3, 1)}, {rng.randint(25, 100)})",
        f"part = part.scale({rng.choice((0.4, 0.8, 1.3, 2.54, 10))})",
    )


def _debris(part: Part) -> dict[str, Step]:
    """Of next to no volume, and far enough out to stretch the bounding box by half or more."""
    side, site = 3 * part.tolerance, part.bare_site
    speck = f"{site.shifted(z=part.diagonal).workplane()}.box({', '.join([number(side)] * 3)}).val()"
    whisker = Round("whisker", site, "raised", part.diagonal, side)
    return {"speck": Step("include", (speck,)), "whisker": whisker.step()}
