"""A reply, and what the part that it builds must do."""

import difflib
import functools
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, WrapValidator

from gaugeblock.fields import (
    BaseSubmission,
    CompletionField,
    DrawingField,
    ExtractionField,
    LanguageField,
    VariableField,
)
from gaugeblock.kinds.design.checks import CHECKS
from gaugeblock.kinds.design.regions import is_reference
from gaugeblock.kinds.design.requirement import Requirement
from gaugeblock.modes import RewardMode
from gaugeblock.text import printable

MAX_REQUIREMENTS, MAX_REFERENCE_REGIONS = 256, 32


def _requirement(given: object, _: object) -> Requirement:
    if isinstance(given, Requirement):
        return given
    if not isinstance(given, Mapping) or not isinstance(check := given.get("check"), str):
        raise ValueError(f"should be an object whose check is one of {', '.join(CHECKS)}")
    if check not in CHECKS:
        near = difflib.get_close_matches(check[:40].lower(), CHECKS, 1)
        hint = f"did you mean {near[0]}?" if near else f"the checks are {', '.join(CHECKS)}"
        raise ValueError(f"there is no check {printable(check, 40)!r}; {hint}")
    return CHECKS[check].model_validate(given)


def region_of(requirement: object) -> object:
    """Whether or not the requirement has been checked."""
    return (
        requirement.get("region")
        if isinstance(requirement, Mapping)
        else getattr(requirement, "region", None)
    )


def _requirements(given: object, validate: Any) -> Any:
    if not isinstance(given, list | tuple) or not given:
        raise ValueError("should be a list of one or more requirements")
    if len(given) > MAX_REQUIREMENTS:
        raise ValueError(f"should be at most {MAX_REQUIREMENTS} requirements, not {len(given):,}")
    if sum(is_reference(region_of(each)) for each in given) > MAX_REFERENCE_REGIONS:
        raise ValueError(f"should give at most {MAX_REFERENCE_REGIONS} regions as references")
    return validate(given)


if TYPE_CHECKING:
    AnyRequirement = Requirement
else:
    AnyRequirement = Annotated[functools.reduce(operator.or_, CHECKS.values()), WrapValidator(_requirement)]

RequirementsField = Annotated[
    list[AnyRequirement], Field(min_length=1, max_length=MAX_REQUIREMENTS), WrapValidator(_requirements)
]


class DesignSubmission(BaseSubmission):
    """A reply holding a CAD program, to be measured against requirements."""

    kind: Literal["design"] = "design"
    completion: CompletionField
    requirements: RequirementsField
    variable: VariableField = None
    reward: RewardMode = "continuous"
    scorer: Literal["1"] = "1"
    drawing: DrawingField = False
    extraction: ExtractionField = "final"
    language: LanguageField = None
