"""The taskset behind parts and designs: a generator's tasks, or a file's."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import verifiers.v1 as vf
from pydantic import field_validator, model_validator

from gaugeblock.errors import InvalidSubmission
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Fields
from gaugeblock.languages import Language
from gaugeblock.modes import RewardMode
from gaugeblock.tasks.cad_tasks import LEVELS, CadTask, Form, TaskSplit
from gaugeblock.tasks.files import BadTasks, read_prompt, shown
from gaugeblock.tasks.languages import in_language, system_prompt_for
from gaugeblock.tasks.streams import parse_forms, parse_levels
from gaugeblock.tasks.task_files import FileTask, having, read_tasks
from gaugeblock.trainers.labels import states_kind
from gaugeblock.trainers.options import ByKind, check_options, given_options, options_for
from gaugeblock.trainers.task_labels import label_of
from gaugeblock.trainers.verifiers import ServiceConfig
from gaugeblock_cad.programs import ProgramTask


class LabelledData(vf.TaskData):
    label: dict[str, Any]
    level: int | None = None


class LabelledTaskConfig(ServiceConfig):
    reward: RewardMode | None = None
    """With binary, only a pass is paid. Defaults to each label's own, then to continuous."""
    log_metrics: bool = True
    """Record the zero-weight metrics."""
    align: ByKind[str] | None = None
    """This and the next four overrule each label that has the option. A table gives a value by kind."""
    threshold: ByKind[float] | None = None
    tolerance: ByKind[float] | None = None
    variable: ByKind[str] | None = None
    extraction: ByKind[str] | None = None

    @model_validator(mode="after")
    def _options_suit_a_kind(self) -> Self:
        check_options(given_options(self), None)
        return self


class LabelledTask(ProgramTask[LabelledData, LabelledTaskConfig]):
    def label(self) -> Fields:
        options = options_for(registry.named(self.data.label["kind"]), given_options(self.config))
        return {
            **self.data.label,
            **options,
            **({"reward": self.config.reward} if self.config.reward else {}),
        }


class LabelledTasksetConfig(vf.TasksetConfig):
    task: LabelledTaskConfig = LabelledTaskConfig()
    file: Path | None = None
    """Tasks as `gaugeblock tasks` writes them. Without it, they are generated, and never end."""
    split: TaskSplit | None = None
    """Defaults to train. With a file, this and the next two choose rows by their columns."""
    level: list[int] | None = None
    """Any of 1 to 5. Defaults to all."""
    form: list[Form] | None = None
    """Any of describe, edit and repair, or all. Defaults to describe."""
    seed: int = 0
    """Of the generator."""
    language: Language | None = None
    """The library to ask for, and the only one paid. By default, CadQuery is asked for and either is paid."""

    @field_validator("level", mode="before")
    @classmethod
    def _known_levels(cls, level: object) -> list[int] | None:
        return None if level is None else parse_levels(level)

    @field_validator("form", mode="before")
    @classmethod
    def _known_forms(cls, form: object) -> list[Form] | None:
        return None if form is None else parse_forms(form)

    @model_validator(mode="after")
    def _a_file_has_no_seed(self) -> Self:
        if self.file and self.seed:
            raise ValueError("seed is for generated tasks; to shuffle a file, use select.shuffle")
        return self


class LabelledTaskset(vf.Taskset[LabelledTask, LabelledTasksetConfig]):
    generate: ClassVar[Callable[..., Iterator[CadTask]]]

    def __init__(self, config: LabelledTasksetConfig) -> None:
        system = read_prompt(config.system_prompt) if config.system_prompt else None
        config.task.client()  # a bad URL fails now, not after every generation
        self._stored = [_stored(task, config) for task in _chosen(config.file, config)] if config.file else []
        super().__init__(config)
        next(self.load()).label()  # and so does a setting that the generator's tasks cannot take
        self.system_prompt = system
        self.INFINITE = not config.file

    def load(self) -> Iterator[LabelledTask]:
        for data in self._stored or (_generated(task, self.config.language) for task in self._stream()):
            yield LabelledTask(data, self.config.task)

    def _stream(self) -> Iterator[CadTask]:
        config = self.config
        forms = config.form or ["describe"]
        tasks = type(self).generate(config.split or "train", config.level or LEVELS, config.seed, forms)
        return in_language(tasks, config.language, forms)


def _generated(task: CadTask, language: Language | None) -> LabelledData:
    return LabelledData(
        id=task.id,
        name=task.id,
        system_prompt=system_prompt_for(language),
        prompt=task.prompt,
        label=dict(task.label),
        level=task.level,
    )


def _chosen(file: Path, config: LabelledTasksetConfig) -> list[FileTask]:
    tasks = read_tasks(file)
    if not config.split and len(splits := {task.cell("split") for task in tasks} - {""}) > 1:
        raise BadTasks(f"{shown(file)} mixes the splits {' and '.join(sorted(splits))}: set split to one")
    filters = {"split": config.split and [config.split], "level": config.level, "form": config.form}
    for column, wanted in filters.items():
        if wanted:
            tasks = having(tasks, column, wanted)
    return tasks


def _stored(task: FileTask, config: LabelledTasksetConfig) -> LabelledData:
    label = label_of(task)
    if not (kind := registry.named(label["kind"])).correctable:
        raise BadTasks(f"{task.place}: a {kind.name} task is not answered with a program")
    try:
        options_for(kind, given_options(config.task), guessed=not states_kind(task.label))
    except InvalidSubmission as error:
        raise BadTasks(f"{task.place}: {error}") from None
    first, *rest = task.prompt
    has_system = first["role"] == "system" and isinstance(first["content"], str)
    system = first["content"] if has_system else None
    if config.language and "language" in kind.options:
        # An exported prompt would otherwise ask for a library that is no longer paid.
        if system == system_prompt_for(label.get("language")):
            system = system_prompt_for(config.language)
        label["language"] = config.language
    level = task.cell("level")
    return LabelledData(
        id=task.id,
        name=task.id,
        system_prompt=system,
        prompt=rest if has_system else task.prompt,
        label=label,
        level=int(level) if level.isdecimal() else None,
    )
