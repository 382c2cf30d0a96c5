"""Tasks as NeMo Gym's rows, whose prompts are requests to the Responses API. It needs no NeMo Gym."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from gaugeblock.tasks.rows import Row
from gaugeblock.tasks.task_files import FileTask
from gaugeblock.trainers.task_labels import single_role_label_of

_FOR_OTHER_TRAINERS = ("data_source", "reward_model", "extra_info")


def nemo_gym_rows(tasks: Iterable[FileTask]) -> Iterator[Row]:
    """Paths become absolute, since Gym runs each server in that server's folder. Raises BadTasks."""
    for task in tasks:
        messages = [{**message, "content": _content(message["content"])} for message in task.prompt]
        label = json.dumps(single_role_label_of(task))
        kept = {name: value for name, value in task.columns.items() if name not in _FOR_OTHER_TRAINERS}
        yield {"id": task.id, **kept, "responses_create_params": {"input": messages}, "label": label}


def _content(content: str | list[dict[str, Any]]) -> str | list[dict[str, Any]]:
    return content if isinstance(content, str) else list(map(_part, content))


def _part(part: dict[str, Any]) -> dict[str, Any]:
    if image := part.get("image_url"):
        return {"type": "input_image", "image_url": image["url"], "detail": image.get("detail", "auto")}
    return {"type": "input_text", "text": part["text"]}
