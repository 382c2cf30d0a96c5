"""The work that a queue carries. A job holds all that can move its score, and nothing else."""

import json
from typing import ClassVar, Literal, TypeAlias

from pydantic import BaseModel

from gaugeblock_workers.sandbox.jail import Limits

Lane: TypeAlias = Literal["program", "text"]
"""Each has its own queue and slots, so that work of microseconds never waits behind a model's program."""
LANES: tuple[Lane, ...] = ("program", "text")


class Job(BaseModel):
    lane: ClassVar[Lane]

    kind: str


class ProgramJob(Job):
    """Runs model code, and so needs a jail."""

    lane = "program"

    limits: Limits
    drawing: bool = False
    """It moves no score, but a verdict without a drawing cannot serve a caller who wants one."""


class TextJob(Job):
    lane = "text"


def dump_job(job: Job) -> str:
    """Through the standard library, since pydantic's JSON refuses a lone surrogate."""
    return json.dumps(job.model_dump(), separators=(",", ":"))
