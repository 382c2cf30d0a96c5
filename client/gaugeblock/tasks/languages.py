"""Asking for a task's answer in a named library."""

from collections.abc import Iterable, Iterator, Sequence

from gaugeblock.languages import Language
from gaugeblock.tasks.cad_tasks import SYSTEM_PROMPT, CadTask, Form
from gaugeblock.tasks.files import BadTasks

_BUILD123D_PROMPT = """You are a mechanical designer who works in build123d.
Answer with one Python code block that holds a whole program, in builder mode or algebra mode.
Import the library with `from build123d import *`, and put the finished part in a variable named `result`.
Lengths are in millimetres, and angles in degrees."""


def system_prompt_for(language: Language | None) -> str:
    return _BUILD123D_PROMPT if language == "build123d" else SYSTEM_PROMPT


def in_language(
    tasks: Iterable[CadTask], language: Language | None, forms: Sequence[Form] = ("describe",)
) -> Iterator[CadTask]:
    """Generated tasks that pay only for `language`. The generators write CadQuery. Raises BadTasks."""
    if language is None:
        return iter(tasks)
    if language != "cadquery" and (shown := [form for form in forms if form != "describe"]):
        raise BadTasks(f"{shown[0]} tasks show a CadQuery program, so only describe tasks come in {language}")
    return (
        task._replace(
            label={**task.label, "language": language},
            solution=task.solution if language == "cadquery" else None,
        )
        for task in tasks
    )
