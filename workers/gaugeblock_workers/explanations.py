"""Saying why an answer failed. A judge attaches the means, and the slot uses them after the verdict."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from pydantic import PrivateAttr, TypeAdapter

from gaugeblock.results import Result
from gaugeblock.text import printable
from gaugeblock_workers.sandbox.jail import Jail, Limits

_SECONDS = 1.0
_REJECTIONS = "gaugeblock_workers.geometry.rejection"
_COMPLAINT = TypeAdapter[str | None](str | None)


class Explanation(NamedTuple):
    """The only fields of a result that it can change."""

    cause: str | None
    detail: str
    measured: dict[str, Any] | None


Explain: TypeAlias = Callable[[Limits, Jail], Explanation | None]


class _Unexplained(Result):
    _verdict: Result = PrivateAttr()
    _explain: Explain = PrivateAttr()


def with_explanation(verdict: Result, explain: Explain) -> Result:
    """For a judge to return."""
    unexplained = _Unexplained.model_construct(**dict(verdict))
    unexplained._verdict, unexplained._explain = verdict, explain
    return unexplained


def detached(result: Result) -> tuple[Result, Explain | None]:
    return (result._verdict, result._explain) if isinstance(result, _Unexplained) else (result, None)


def explained(verdict: Result, explain: Explain, limits: Limits, jail: Jail) -> Result:
    brief = dataclasses.replace(limits, measure_timeout=min(limits.measure_timeout, _SECONDS))
    found = explain(brief, jail)
    return verdict.model_copy(update=found._asdict()) if found else verdict


def with_rejection(verdict: Result, brep: bytes | None) -> Result:
    """For an answer that could not be measured. Its `no_solid` may be a solid that the kernel rejects."""
    if not brep or verdict.outcome != "no_solid":
        return verdict

    def explain(limits: Limits, jail: Jail) -> Explanation | None:
        if (complaint := jail.inspect(brep, limits, _REJECTIONS, _COMPLAINT)) is None:
            return None
        detail = f"the part is a solid that the kernel rejects as invalid: {complaint or verdict.detail}"
        return Explanation("invalid_solid", printable(detail), None)

    return with_explanation(verdict, explain)
