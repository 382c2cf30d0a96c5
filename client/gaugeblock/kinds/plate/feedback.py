"""How plates are ranked, and what a failed one got wrong."""

import contextlib
from collections.abc import Mapping
from typing import ClassVar, get_args

from pydantic import ValidationError

from gaugeblock.kinds.feedback import Benchmark, Feedback, StoredAnswer
from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.kinds.plate.patterns import change_order_mistake, pattern_mistake
from gaugeblock.kinds.plate.submission import resolve_spec
from gaugeblock.tasks.revisions import revision_a
from gaugeblock.tasks.sampler import Split, spec_by_id, specs
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock.text import printable

HEADLINE_TIERS = ("L1", "L2", "L3", "L4")
UNBUILT_METRICS = dict.fromkeys(
    (
        *("spec_reward", "built", "gates_passed", "m_R1_length", "m_R2_width", "m_R3_thickness"),
        *("m_R4a_hole_count", "m_R4b_hole_diameter", "m_R5_hole_pattern", "m_R6_material"),
        *("m_R7_edge_margin", "m_R8_z_datum", "m_R9_no_other_features"),
    ),
    0.0,
)

_BY_REQUIREMENT = {
    "R1:length": "wrong plate size",
    "R2:width": "wrong plate size",
    "R3:thickness": "wrong plate size",
    "R8:z_datum": "off Z datum",
    "R4b:hole_diameter": "wrong hole diameter",
    "R4a:hole_count": "wrong hole count",
    "R6:material": "material off",
    "R7:edge_margin": "edge margin off",
    "R5:hole_pattern": "holes misplaced (other)",
    "R9:no_other_features": "extra features",
}


def _splits() -> dict[str, set[str]]:
    names: list[Split] = ["eval", *get_args(Split)]
    return {name: {spec.id for spec in specs(name) if spec.id} for name in names}


class PlateFeedback(Feedback):
    title = "CAD"
    benchmark = Benchmark(HEADLINE_TIERS, _splits, "spec_reward")
    unbuilt_metrics = UNBUILT_METRICS
    same_rules: ClassVar[Mapping[str, str]] = {"extraction": "auto"}

    def task(self, answer: StoredAnswer) -> str:
        """A bundled id only if the numbers are that spec's too."""
        if not (plate := wanted_plate(answer)):
            return answer.text("spec_id")
        name = printable(plate.id or "", 1000).strip()
        return name if is_bundled(plate) else f"{name} {plate.dimensions}".strip()

    def features(self, answer: StoredAnswer) -> list[tuple[str, bool]]:
        return [(name.rpartition(":")[2].replace("_", " "), passed) for name, passed in answer.verdicts]

    def mistake(self, answer: StoredAnswer) -> str:
        plate, part = wanted_plate(answer), measured_part(answer)
        if plate and part and (label := _geometry_mistake(answer, part, plate)):
            return label
        failed = answer.failed_checks
        if gates := [name for name in failed if name.startswith("gate:")]:
            return gates[0].replace(":", ": ")
        return next((label for name, label in _BY_REQUIREMENT.items() if name in failed), "other")


def wanted_plate(answer: StoredAnswer) -> PlateSpec | None:
    spec, spec_id = answer.columns.get("spec"), answer.text("spec_id")
    try:
        plate = resolve_spec(spec_id if spec is None else spec)
    except ValueError:
        return None
    return plate.model_copy(update={"id": plate.id or spec_id or None})


def measured_part(answer: StoredAnswer) -> Measured | None:
    try:
        return Measured.model_validate(answer.measured)
    except ValidationError:
        return None


def is_bundled(plate: PlateSpec) -> bool:
    with contextlib.suppress(KeyError):
        return plate == spec_by_id(plate.id or "")
    return False


def _geometry_mistake(answer: StoredAnswer, part: Measured, plate: PlateSpec) -> str | None:
    # Only a bundled spec has a known revision A.
    if (
        answer.tier == "L4"
        and is_bundled(plate)
        and (label := change_order_mistake(part, answer.program, plate, revision_a(plate)))
    ):
        return label
    return pattern_mistake(part, answer.program, plate)
