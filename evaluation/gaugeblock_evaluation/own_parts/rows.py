"""Drafts as the rows of a task file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gaugeblock.kinds import registry
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MIB
from gaugeblock.tasks.cad_tasks import CadTask
from gaugeblock.tasks.languages import system_prompt_for
from gaugeblock.tasks.rows import Row, cad_rows
from gaugeblock_evaluation.jsonl import MAX_ANSWER_BYTES
from gaugeblock_evaluation.own_parts.drafts import Draft, Found, Remark

PICTURE_PROMPT = "Write a program that builds the part in the picture."
_MOST_BYTES = MAX_ANSWER_BYTES - MAX_MODEL_TEXT_BYTES  # so that the row can still be read with a reply
# A column of one of these names would replace the task's own, or change how an answer to it is scored.
_TAKEN = {"label", "data_source", "reward_model", "extra_info", "api_error"} | {
    name for kind in registry.KINDS.values() for name in (*kind.submission.model_fields, *kind.aliases)
} - {"metadata"}


def task_rows(
    drafts: Sequence[Draft], splits: Mapping[str, str], found: Found, *, link: bool
) -> Iterator[Row]:
    """Loaders need one schema, so all rows have every column, and one picture makes every message a list."""
    names = list(dict.fromkeys(name for draft in drafts for name in draft.columns))
    in_parts = any(draft.picture for draft in drafts)
    tasks = (_task(draft, splits[draft.place], names, link) for draft in drafts)
    for draft, row in zip(drafts, cad_rows(tasks), strict=True):
        row["prompt"][0]["content"] = system_prompt_for(draft.options.get("language"))
        if in_parts:
            row["prompt"] = [_in_parts(message, draft.picture) for message in row["prompt"]]
        if len(json.dumps(row)) <= _MOST_BYTES:
            yield row
        else:
            why = f"its row would be over {_MOST_BYTES // MIB} MiB: pass --link, or use a smaller picture"
            found.left_out.append(Remark(draft.place, why))


def _task(draft: Draft, split: str, names: Sequence[str], link: bool) -> CadTask:
    embedded = {draft.reference.form: draft.reference.text}
    label = {**draft.options, "reference": str(draft.file.absolute()) if link and draft.file else embedded}
    columns = {"split": split} | {_free(name, names): draft.columns.get(name) for name in names}
    return CadTask(draft.id, draft.prompt or PICTURE_PROMPT, label, draft.solution, draft.level, columns)


def _free(name: str, names: Sequence[str]) -> str:
    if name in _TAKEN:
        while name in _TAKEN or name in names:
            name = f"input_{name}"
    return name


def _in_parts(message: Mapping[str, str], picture: str | None) -> dict[str, Any]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": message["content"]}]
    if picture and message["role"] == "user":
        parts.insert(0, {"type": "image_url", "image_url": {"url": picture}})
    return {**message, "content": parts}
