"""From a task file's label to fields that can be scored from any folder."""

import json
import os
from pathlib import Path

from gaugeblock import wire
from gaugeblock.errors import InvalidSubmission
from gaugeblock.fields import read_reference
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Fields
from gaugeblock.submissions import parse_submission
from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.task_files import FileTask
from gaugeblock.trainers.labels import read_label


def label_of(task: FileTask) -> Fields:
    """The submission less its replies, as plain JSON with absolute paths. Raises BadTasks."""
    folder = task.path.parent.absolute()

    def located(given: object) -> object:
        if isinstance(given, str | os.PathLike) and not os.fspath(given).lstrip().startswith("{"):
            return str(folder / Path(os.fspath(given).strip()).expanduser())
        return given

    try:
        kind, fields = read_label(task.label)
        fields = kind.map_references(kind.read_files(fields, folder), located)
        parse_submission(kind.map_references(fields, read_reference) | kind.reply_fields("", ""))
        return dict(json.loads(wire.encode(fields)))
    except InvalidSubmission as error:
        raise BadTasks(f"{task.place}: label: {error}") from None


def single_role_label_of(task: FileTask) -> Fields:
    """For a host that gives one model the task, and scores its reply. Raises BadTasks."""
    label = label_of(task)
    if len(registry.named(label["kind"]).replies) > 1:
        raise BadTasks(f"{task.place}: a {label['kind']} task needs two roles, and only one is played here")
    return label
