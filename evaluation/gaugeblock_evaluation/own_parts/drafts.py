"""A task as it was found, before its reference is checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock import Reference
from gaugeblock.tasks.cad_tasks import TaskSplit


@dataclass(frozen=True)
class Draft:
    id: str
    place: str
    """Its file, or its row of the index."""
    reference: Reference
    file: Path | None
    """The reference's."""
    prompt: str | None
    picture: str | None
    """A data URL."""
    solution: str | None = None
    split: TaskSplit | None = None
    level: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """For its label."""
    columns: Mapping[str, Any] = field(default_factory=dict)


class Remark(NamedTuple):
    place: str
    why: str


@dataclass
class Found:
    drafts: list[Draft] = field(default_factory=list)
    left_out: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    """On tasks that are kept."""
    files: set[Path] = field(default_factory=set)
    """The user's, which the output must not replace."""
