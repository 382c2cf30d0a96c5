"""Work that the service goes on with while nobody is connected."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

JobState: TypeAlias = Literal["running", "done", "cancelled"]


class Job(BaseModel):
    """How a job stood when it was asked about."""

    id: str
    state: JobState
    total: int = Field(description="How many items it has.")
    done: int = Field(description="How many of them have a result.")
