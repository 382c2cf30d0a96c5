"""Whose fault it is."""

from typing import Literal, TypeAlias

Failure: TypeAlias = Literal[
    "no_code",
    "syntax_error",
    "runtime_error",
    "no_solid",
    "timeout",
    "out_of_memory",
    "crashed",
    "too_large",
    "unmeasurable",
]
Cause: TypeAlias = Literal["cut_off", "python", "cadquery", "build123d", "kernel", "disk_full"]


class NotBuilt(Exception):
    """The answer's own failure, which earns 0."""

    def __init__(self, outcome: Failure, detail: str, cause: Cause | None = None) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.cause = cause


class Fault(Exception):
    """The service's failure, which must never become a reward."""
