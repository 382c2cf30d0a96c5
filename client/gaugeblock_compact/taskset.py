"""The sender's tasks: a message each."""

from collections.abc import Iterator
from pathlib import Path

import verifiers.v1 as vf
from pydantic import Field

from gaugeblock.tasks.corpus import TEST_SHARE, TEXT_FIELD, load_messages
from gaugeblock.tasks.files import read_prompt
from gaugeblock.tasks.messages import MessageSplit
from gaugeblock.tasks.roles import SENDER_PROMPT
from gaugeblock.trainers.verifiers import ServiceConfig


class SenderTask(vf.Task[vf.TaskData, vf.State, ServiceConfig]):
    """Its prompt is the original."""


class CompactTasksetConfig(vf.TasksetConfig):
    task: ServiceConfig = ServiceConfig()
    split: MessageSplit = "train"
    """Training messages can be memorised, so only test shows compression."""
    corpus: Path | None = None
    """Your own messages, one a line, as text or JSONL."""
    text_field: str = TEXT_FIELD
    """The field of a JSONL corpus that holds the message."""
    test_share: float = Field(TEST_SHARE, ge=0, le=1)
    """The share of a corpus that is held out, among rows that name no split."""


class CompactTaskset(vf.Taskset[SenderTask, CompactTasksetConfig]):
    def __init__(self, config: CompactTasksetConfig) -> None:
        instruction = read_prompt(config.system_prompt or SENDER_PROMPT)
        config.task.client()  # a bad URL fails now, not after every generation
        super().__init__(config)
        self.system_prompt = instruction

    def load(self) -> Iterator[SenderTask]:
        config = self.config
        messages = load_messages(config.split, config.corpus, config.text_field, config.test_share)
        for index, original in enumerate(messages):
            data = vf.TaskData(
                id=f"{config.split}-{index:04}",
                system_prompt=self.system_prompt,
                prompt=[vf.UserMessage(content=original)],
            )
            yield SenderTask(data, config.task)
