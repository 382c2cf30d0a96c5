"""Tasks as data-set rows. One row has the columns that TRL, verl, OpenRLHF and slime each look for."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias

from gaugeblock.modes import RewardMode
from gaugeblock.tasks.cad_tasks import SYSTEM_PROMPT, CadTask
from gaugeblock.tasks.chat import Chat, chat
from gaugeblock.tasks.demonstrations import Demonstration
from gaugeblock.tasks.messages import MessageSplit
from gaugeblock.tasks.plates import PlateTask
from gaugeblock.tasks.roles import RECEIVER_PROMPT, SENDER_PROMPT
from gaugeblock.tasks.specs import CadScorer

Row: TypeAlias = dict[str, Any]
ChatLayout: TypeAlias = Literal["messages", "prompt-completion"]


def plate_rows(
    tasks: Iterable[PlateTask], system: str, scorer: CadScorer, reward: RewardMode
) -> Iterator[Row]:
    for index, task in enumerate(tasks):
        label = {"kind": "cad", "spec": task.spec.model_dump(), "scorer": scorer, "reward": reward}
        row = _row("gaugeblock-cad", index, chat(system, task.prompt), label)
        yield {"id": task.id, "spec_id": task.spec.id, "tier": task.tier, **row}


def cad_rows(tasks: Iterable[CadTask], system: str = SYSTEM_PROMPT) -> Iterator[Row]:
    for index, task in enumerate(tasks):
        row = _row(f"gaugeblock-{task.label['kind']}", index, chat(system, task.prompt), dict(task.label))
        yield {"id": task.id, "level": task.level, **task.columns, **row, "solution": task.solution}


def message_rows(messages: Iterable[str], split: MessageSplit) -> Iterator[Row]:
    for index, text in enumerate(messages):
        label = {"kind": "roundtrip", "original": text}
        row = _row("gaugeblock-compact", index, chat(SENDER_PROMPT, text), label)
        yield {"id": f"{split}-{index:04}", "split": split, "text": text, **row}


def demonstration_rows(examples: Iterable[Demonstration], layout: ChatLayout = "messages") -> Iterator[Row]:
    for example in examples:
        for role, prompt, reply in (
            ("sender", chat(SENDER_PROMPT, example.original), example.sender),
            ("receiver", chat(RECEIVER_PROMPT, example.code), example.receiver),
        ):
            completion = [{"role": "assistant", "content": reply}]
            if layout == "messages":
                yield {"role": role, "messages": prompt + completion}
            else:
                yield {"role": role, "prompt": prompt, "completion": completion}


def _row(source: str, index: int, prompt: Chat, submission: dict[str, Any]) -> Row:
    # As text, since loaders merge the schemas of objects and would add nulls or change numbers.
    label = json.dumps(submission)
    return {
        "prompt": prompt,
        "label": label,
        "data_source": source,
        "reward_model": {"style": "rule", "ground_truth": label},
        "extra_info": {"index": index},
    }
