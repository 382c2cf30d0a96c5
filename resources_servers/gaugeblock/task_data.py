"""The schema by which NeMo Gym checks a data set. It may import only pydantic."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class TaskData(BaseModel):
    model_config = ConfigDict(extra="allow")

    label: str | dict[str, Any] | list[Any] = Field(description="The submission without its reply.")
    id: str | None = None
