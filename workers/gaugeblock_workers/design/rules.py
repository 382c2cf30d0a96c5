"""From readings to a verdict."""

from collections.abc import Sequence

from gaugeblock.kinds.design.checks.bodies import Bodies
from gaugeblock.kinds.design.feedback import UNBUILT_METRICS
from gaugeblock.kinds.design.requirement import Reading, Requirement
from gaugeblock.results import Check, Result
from gaugeblock.text import printable
from gaugeblock_workers.design.survey import Survey
from gaugeblock_workers.programs import BUILT_FLOOR, unbuilt
from gaugeblock_workers.sandbox.faults import NotBuilt

SCORER = "1"
_ONE_BODY = Bodies(name="gate:one_body", value=1, gate=True)
_MOST_NAMED = 8


def with_gates(requirements: Sequence[Requirement]) -> list[Requirement]:
    return [*requirements, *[_ONE_BODY] * (not any(isinstance(each, Bodies) for each in requirements))]


def judge(requirements: Sequence[Requirement], found: Survey) -> Result:
    """`requirements` include the implicit ones."""
    checks = [_check(*each) for each in zip(requirements, found.readings, strict=True)]
    judged = list(zip(requirements, checks, strict=True))
    validity = "valid" if found.valid else "the kernel finds the part invalid"
    checks.append(Check.of("gate:valid_solid", found.valid, validity, "a valid solid"))
    gated = not found.valid or any(each.gate and not check.passed for each, check in judged)
    paid = [(each.weight, check.passed) for each, check in judged if not each.gate]
    share = sum(weight for weight, met in paid if met) / sum(weight for weight, _ in paid) if paid else 1.0
    reward = BUILT_FLOOR if gated else max(share, BUILT_FLOOR)
    failures = [f"{check.name}: {check.detail}" for check in checks if not check.passed]
    more = [f"and {len(failures) - _MOST_NAMED} more"] * (len(failures) > _MOST_NAMED)
    stated = [check.passed for each, check in judged if each is not _ONE_BODY]
    return Result(
        kind="design",
        status="scored",
        scorer=SCORER,
        reward=reward,
        outcome="gated" if gated else "partial" if failures else "pass",
        detail="; ".join(failures[:_MOST_NAMED] + more) or "every requirement is met",
        checks=checks,
        metrics={
            "design_reward": reward,
            "built": 1.0,
            "valid": float(found.valid),
            "gates_passed": float(not gated),
            "requirements_met": sum(stated) / len(stated),
        },
        measured={
            "readings": [{**each.values, "places": list(map(list, each.places))} for each in found.readings]
        },
    )


def not_built(failure: NotBuilt) -> Result:
    return unbuilt(failure, "design", SCORER, UNBUILT_METRICS)


def _check(requirement: Requirement, reading: Reading) -> Check:
    passed = not reading.problem and requirement.holds(reading)
    measured = printable(reading.problem or requirement.measured(reading))
    return Check.of(requirement.name or requirement.check, passed, measured, requirement.wanted())
