"""Answers that need no model. The parsers see only the prompt, as a model would."""

import re
import string
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from gaugeblock import PlateSpec
from gaugeblock.tasks.prompts import TIERS, Tier, task_prompt
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.revisions import revision_a
from gaugeblock.tasks.sampler import Dimensions, Split, specs
from gaugeblock.tasks.wordings import WORDINGS

Numbers: TypeAlias = dict[str, float]


class Baseline(NamedTuple):
    tiers: tuple[Tier, ...]
    plate: Callable[[str, PlateSpec], PlateSpec | None]
    """From the prompt and the spec to the plate that it answers with."""


def _pattern(template: str) -> re.Pattern[str]:
    pieces = string.Formatter().parse(template)
    return re.compile(
        "".join(
            re.escape(text) + (rf"(?P<{name}>\d+(?:\.\d+)?)" if name else "") for text, name, *_ in pieces
        )
    )


_SIZE_ROWS = ("(X) | {length} mm", "(Y) | {width} mm", "(Z) | {thickness} mm", "diameter {hole_diameter} mm")
_COPIED = (*_SIZE_ROWS, "pitch {pitch_x} mm along X")
_DERIVED = (*_SIZE_ROWS, "Edge margin | {edge_margin} mm")
_PROGRAM = (".box({length}, {width}, {thickness})", ".rect({pitch_x},", ".hole({hole_diameter})")
_CHANGES = tuple(
    f"- {name.replace('_', ' ')}: from {{old}} mm to {{{name}}} mm" for name in Dimensions._fields
)


def _read(prompt: str, templates: tuple[str, ...]) -> Numbers:
    matches = filter(None, (_pattern(template).search(prompt) for template in templates))
    numbers = {name: float(text) for match in matches for name, text in match.groupdict().items()}
    if "hole_radius" in numbers:
        numbers["hole_diameter"] = 2 * numbers["hole_radius"]
    if "pitch_x" in numbers and "length" in numbers:
        numbers["edge_margin"] = (numbers["length"] - numbers["pitch_x"]) / 2
    return numbers


def _plate(numbers: Numbers) -> PlateSpec | None:
    if not numbers.keys() >= {*Dimensions._fields}:
        return None
    return PlateSpec.model_validate({name: numbers[name] for name in Dimensions._fields})


BASELINES = {
    "reference": Baseline(TIERS, lambda _, spec: spec),
    "rev-a": Baseline(("L4",), lambda _, spec: revision_a(spec)),
    "parser-copy": Baseline(TIERS, lambda prompt, _: _plate(_read(prompt, _COPIED))),
    "parser-derive": Baseline(TIERS, lambda prompt, _: _plate(_read(prompt, _DERIVED))),
    "parser-template": Baseline(TIERS, lambda prompt, _: _plate(_read(prompt, (*_DERIVED, *WORDINGS)))),
    "parser-edit": Baseline(
        ("L4",), lambda prompt, _: _plate(_read(prompt, _PROGRAM) | _read(prompt, _CHANGES))
    ),
}


def baseline_answers(name: str, split: Split) -> Iterator[dict[str, Any]]:
    baseline = BASELINES[name]
    for tier in baseline.tiers:
        for spec in specs(split):
            plate = baseline.plate(task_prompt(spec, tier, split), spec)
            reply = f"```python\n{reference_program(plate)}```" if plate else "I cannot read this request."
            yield {"model": name, "baseline": True, "tier": tier, "spec_id": spec.id, "completion": reply}
