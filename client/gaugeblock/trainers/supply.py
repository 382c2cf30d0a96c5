"""Tasks for an environment that picks one for each episode: generated, or from a file."""

import functools
import itertools
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock.kinds.base import Fields
from gaugeblock.languages import Language
from gaugeblock.modes import RewardMode
from gaugeblock.tasks.chat import chat
from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.files import BadTasks, shown
from gaugeblock.tasks.languages import in_language, system_prompt_for
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.streams import parse_forms, parse_levels
from gaugeblock.tasks.task_files import FileTask, having, read_tasks
from gaugeblock.trainers.task_labels import single_role_label_of

GENERATORS = {"part": part_tasks, "design": design_tasks}
_READERS: dict[str, Callable[[Any], Iterable[object]]] = {
    "split": lambda split: [str(split)],
    "level": parse_levels,
    "form": parse_forms,
}


class Task(NamedTuple):
    id: str
    prompt: list[dict[str, Any]]
    label: Fields


class Supply(ABC):
    """`choices` are a split, levels and forms, which each pick may overrule. Raises BadTasks."""

    def __init__(self, reward: RewardMode | None = None, **choices: Any) -> None:
        self._overruled = {"reward": reward} if reward else {}
        self._choices = _given(choices)
        self.pick(0)  # so that a bad choice fails before any episode

    def pick(self, seed: int | None = None, **choices: Any) -> Task:
        """The same seed and choices give the same task. Without a seed, it is any."""
        if seed is None:
            seed = random.SystemRandom().randrange(1 << 48)
        if type(seed) is not int or seed < 0:
            raise BadTasks(f"seed should be a whole number, 0 or more; got {seed!r}")
        task = self._task(seed, self._choices | _given(choices))
        return task._replace(label=task.label | self._overruled)

    @abstractmethod
    def _task(self, seed: int, choices: dict[str, Any]) -> Task: ...


class Generated(Supply):
    def __init__(self, kind: str, language: Language | None = None, **choices: Any) -> None:
        self._generate, self._language = GENERATORS[kind], language
        super().__init__(**choices)

    def _task(self, seed: int, choices: dict[str, Any]) -> Task:
        forms = parse_forms(choices.get("form", "describe"))
        turns = list(itertools.product(forms, parse_levels(choices.get("level", "all"))))
        form, level = turns[seed % len(turns)]
        stream = self._generate(choices.get("split", "train"), [level], seed, [form])
        task = next(in_language(stream, self._language, forms))
        prompt = [dict(message) for message in chat(system_prompt_for(self._language), task.prompt)]
        return Task(task.id, prompt, dict(task.label))


class Stored(Supply):
    def __init__(self, path: Path, **choices: Any) -> None:
        self._path, self._tasks = path, read_tasks(path)
        self._labels = {task.id: single_role_label_of(task) for task in self._tasks}
        self._having = functools.lru_cache(self._filter)
        super().__init__(**choices)

    def _task(self, seed: int, choices: dict[str, Any]) -> Task:
        tasks = self._having(
            **{column: tuple(_READERS[column](wanted)) for column, wanted in choices.items()}
        )
        task = tasks[seed % len(tasks)]
        return Task(task.id, task.prompt, self._labels[task.id])

    def _filter(self, **columns: tuple[object, ...]) -> list[FileTask]:
        tasks = self._tasks
        if "split" not in columns and len(splits := {task.cell("split") for task in tasks} - {""}) > 1:
            raise BadTasks(f"{shown(self._path)} mixes the splits {' and '.join(sorted(splits))}: choose one")
        for column, wanted in columns.items():
            tasks = having(tasks, column, wanted)
        return tasks


def _given(choices: dict[str, Any]) -> dict[str, Any]:
    if unknown := sorted(choices.keys() - _READERS.keys()):
        raise BadTasks(f"a task is chosen by seed, split, level and form, not by {unknown[0]!r}")
    return {name: value for name, value in choices.items() if value is not None}
