"""A task for a part or a design, whether it was generated or read from the user's files."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

TaskSplit: TypeAlias = Literal["train", "test"]
Form: TypeAlias = Literal["describe", "edit", "repair"]

LEVELS = (1, 2, 3, 4, 5)
SYSTEM_PROMPT = """You are a mechanical designer who works in CadQuery.
Answer with one Python code block that holds a whole program.
Import the library with `import cadquery as cq`, and put the finished part in a variable named `result`.
Lengths are in millimetres, and angles in degrees."""


class CadTask(NamedTuple):
    id: str
    prompt: str
    label: Mapping[str, Any]
    """The submission without its reply."""
    solution: str | None = None
    """A program that passes."""
    level: int | None = None
    columns: Mapping[str, Any] = {}
    """What else its row says of it, such as its form."""
