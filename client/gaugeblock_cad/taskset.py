"""The plate tasks, and their reward."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import verifiers.v1 as vf
from pydantic import field_validator

from gaugeblock import PlateSpec
from gaugeblock.kinds.base import Fields
from gaugeblock.replies import Extraction
from gaugeblock.submissions import CadScorer, RewardMode
from gaugeblock.tasks.plates import parse_tiers, plate_tasks, system_message
from gaugeblock.trainers.verifiers import ServiceConfig
from gaugeblock_cad.programs import ProgramTask


class CadData(vf.TaskData):
    spec: PlateSpec
    tier: str


class CadTaskConfig(ServiceConfig):
    scorer_version: CadScorer = "0.4.0"
    """Train on 0.5.0: it is tighter, and fails extra features that 0.4.0 lets pass."""
    reward: RewardMode = "continuous"
    """With binary, only a part that meets every requirement is paid."""
    log_metrics: bool = True
    """Record the zero-weight metrics."""
    extraction: Extraction = "auto"
    """The rules by which a reply's program is found."""


class CadTask(ProgramTask[CadData, CadTaskConfig]):
    def label(self) -> Fields:
        rules = {"scorer": self.config.scorer_version, "reward": self.config.reward}
        return {"kind": "cad", "spec": self.data.spec, "extraction": self.config.extraction, **rules}


class CadTasksetConfig(vf.TasksetConfig):
    task: CadTaskConfig = CadTaskConfig()
    tier: list[str] = ["L0"]  # noqa: RUF012 - pydantic copies it
    """Any of L0 to L4, or all."""
    split: Literal["train", "eval"] = "train"
    """200 or 30 specs a tier. The locked test split is for `gaugeblock tasks` alone."""
    hints: bool = False
    """Add the cheat-sheet to the system prompt."""
    cheat_sheet: Path | None = None
    """A file to add in place of the bundled cheat-sheet."""

    @field_validator("tier", mode="before")
    @classmethod
    def _known_tiers(cls, tier: str | list[str]) -> list[str]:
        return list(parse_tiers(tier))


class CadTaskset(vf.Taskset[CadTask, CadTasksetConfig]):
    def __init__(self, config: CadTasksetConfig) -> None:
        system = system_message(config.hints, config.system_prompt, config.cheat_sheet)
        config.task.client()  # a bad URL fails now, not after every generation
        super().__init__(config)
        # verifiers lays this over each task's own, and as it reads the file would drop the cheat-sheet.
        self.system_prompt = system

    def load(self) -> Iterator[CadTask]:
        for task in plate_tasks(self.config.tier, self.config.split, self.config.task.scorer_version):
            data = CadData(
                id=task.id,
                name=task.id,
                system_prompt=self.system_prompt,
                prompt=task.prompt,
                spec=task.spec,
                tier=task.tier,
            )
            yield CadTask(data, self.config.task)
