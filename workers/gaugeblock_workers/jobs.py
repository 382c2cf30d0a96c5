"""The work that a queue carries. A job holds all that can move its score, and nothing else."""

import json
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import BaseModel, Field, TypeAdapter

from gaugeblock.submissions import Alignment, CadScorer
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock_workers.sandbox.faults import Failure
from gaugeblock_workers.sandbox.jail import Limits

Lane: TypeAlias = Literal["cad", "roundtrip"]
LANES: tuple[Lane, ...] = ("cad", "roundtrip")


class PlateJob(BaseModel):
    lane: ClassVar[Lane] = "cad"

    kind: Literal["cad"] = "cad"
    program: str
    spec: PlateSpec
    scorer: CadScorer
    limits: Limits


class ShapeJob(BaseModel):
    lane: ClassVar[Lane] = "cad"

    kind: Literal["shape"] = "shape"
    program: str = ""
    failure: tuple[Failure, str] | None = Field(
        default=None, description="Why there is nothing to run. The reference is checked all the same."
    )
    reference: str = Field(description="Its digest. A group shares the reference, which travels apart.")
    align: Alignment
    threshold: float
    variable: str | None
    limits: Limits


class RoundtripJob(BaseModel):
    lane: ClassVar[Lane] = "roundtrip"

    kind: Literal["roundtrip"] = "roundtrip"
    original: str
    code_bytes: int | None
    text: str | None
    errored: bool = False
    oversize: str | None = Field(
        default=None, description="The field that was over its limit, and so left out."
    )


Job: TypeAlias = PlateJob | ShapeJob | RoundtripJob
_JOB: TypeAdapter[Job] = TypeAdapter(Annotated[Job, Field(discriminator="kind")])


# Through the standard library, since pydantic's JSON refuses a lone surrogate.
def dump_job(job: Job) -> str:
    return json.dumps(job.model_dump(), separators=(",", ":"))


def load_job(text: str) -> Job:
    return _JOB.validate_python(json.loads(text))
