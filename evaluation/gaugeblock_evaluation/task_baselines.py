"""Answers to part and design tasks that need no model."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock import InvalidSubmission
from gaugeblock.requirements import load
from gaugeblock.tasks.cad_tasks import CadTask
from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.streams import FORMS
from gaugeblock.trainers.labels import read_label
from gaugeblock_evaluation.columns import COLUMNS
from gaugeblock_evaluation.jsonl import MAX_ANSWER_BYTES, BadFile
from gaugeblock_evaluation.lazy_designs import lazy_answers
from gaugeblock_evaluation.tables import cells, read_table

_TRAINING_TASKS = 900
_NUMBER, _WORD = re.compile(r"(?<![\w.])\d+(?:\.\d+)?"), re.compile("[a-z]+")
_BOXED = """
box = result.val().BoundingBox()
result = cq.Solid.makeBox(box.xlen, box.ylen, box.zlen, (box.xmin, box.ymin, box.zmin))
"""


class _Task(NamedTuple):
    prompt: str
    fields: Mapping[str, Any]
    solution: str | None


def _bounding_block(task: _Task) -> Iterator[str]:
    if task.solution and "reference" in task.fields:
        yield task.solution + _BOXED


def _bare_base(task: _Task) -> Iterator[str]:
    if task.solution and (first_feature := re.search(r"^# F\d+: ", task.solution, re.MULTILINE)):
        yield task.solution[: first_feature.start()]


def _unchanged(task: _Task) -> Iterator[str]:
    yield from re.findall(r"```python\n(.*?)```", task.prompt, re.DOTALL)[:1]


def _nearest_training(task: _Task) -> Iterator[str]:
    """Each number of the most alike training prompt stands for the one in its place in this prompt."""
    words = _words(task.prompt)
    known = _training(design_tasks if "requirements" in task.fields else part_tasks)
    _, nearest = max(known, key=lambda each: len(words & each[0]) / len(words | each[0]))
    pairs = [
        (float(a), float(b))
        for a, b in zip(*map(_NUMBER.findall, (nearest.prompt, task.prompt)), strict=False)
    ]
    # A program often has half of what a prompt says, as a radius.
    swaps = {old / 2: new / 2 for old, new in reversed(pairs)} | dict(reversed(pairs)) | {0: 0}
    yield _NUMBER.sub(
        lambda number: f"{swaps.get(float(number[0]), float(number[0])):g}", nearest.solution or ""
    )


def _lazy(task: _Task) -> Iterator[str]:
    if "requirements" in task.fields:
        yield from (each.program for each in lazy_answers(load(task.fields["requirements"])))


@functools.cache
def _training(generate: Callable[..., Iterator[CadTask]]) -> list[tuple[frozenset[str], CadTask]]:
    return [
        (_words(each.prompt), each)
        for each in itertools.islice(generate("train", forms=FORMS), _TRAINING_TASKS)
    ]


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


TASK_BASELINES: dict[str, Callable[[_Task], Iterator[str]]] = {
    "solution": lambda task: iter(filter(None, [task.solution])),
    "bounding-block": _bounding_block,
    "bare-base": _bare_base,
    "unchanged": _unchanged,
    "nearest-training": _nearest_training,
    "lazy": _lazy,
}


def task_baseline_answers(path: Path, names: list[str]) -> Iterator[dict[str, Any]]:
    """A task's answers come together, so that its reference is prepared once. Raises BadFile."""
    for line in read_table(path, {**COLUMNS, "prompt": cells.reply}, MAX_ANSWER_BYTES):
        row = line.fields
        try:
            if line.problem:
                raise InvalidSubmission(line.problem)
            solution = row.get("solution")
            task = _Task(
                _asked(row.get("prompt")),
                read_label(row.get("label"))[1],
                solution if isinstance(solution, str) else None,
            )
            answers = [(name, program) for name in names for program in TASK_BASELINES[name](task)]
        except InvalidSubmission as error:
            raise BadFile(f"{path}, {line.unit} {line.number} is no task: {error}") from None
        about = {"baseline": True, "task_id": row.get("id"), "level": row.get("level"), "label": row["label"]}
        yield from ({"model": name, **about, "completion": program} for name, program in answers)


def _asked(prompt: object) -> str:
    """The text of its last message."""
    last = (
        prompt[-1].get("content")
        if isinstance(prompt, list) and prompt and isinstance(prompt[-1], dict)
        else prompt
    )
    return last if isinstance(last, str) else ""
