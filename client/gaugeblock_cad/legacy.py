"""The entry point of the legacy API, which verifiers 0.3.1 is the last to have."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import verifiers as vf

from gaugeblock import GaugeblockError
from gaugeblock.replies import Extraction
from gaugeblock.submissions import CadScorer, RewardMode
from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.plates import plate_tasks, system_message
from gaugeblock.tasks.sampler import Split
from gaugeblock.trainers.core import Rewarder, check_choice


def load_environment(
    tier: str | Sequence[str] = "L0",
    eval_tier: str | Sequence[str] | None = None,
    metrics: bool = True,
    hints: bool = False,
    reward: RewardMode = "continuous",
    scorer_version: CadScorer = "0.4.0",
    url: str | None = None,
    *,
    system_prompt: str | Path | None = None,
    cheat_sheet: str | Path | None = None,
    deadline: float | None = None,
    extraction: Extraction = "auto",
    **kwargs: Any,
) -> Any:
    """A SingleTurnEnv, which gets the other keywords. The two prompts are each text, or a file's Path."""
    if not hasattr(vf, "SingleTurnEnv"):
        raise GaugeblockError(
            f"load_environment needs the legacy API, which verifiers {vf.__version__} no longer has. "
            "Use the v1 taskset (env.taskset.id = 'gaugeblock-cad'), or install verifiers==0.3.1."
        )
    from datasets import Dataset

    from gaugeblock_cad.rubric import PlateRubric

    check_choice("scorer_version", scorer_version, CadScorer)
    for name, text in (("system_prompt", system_prompt), ("cheat_sheet", cheat_sheet)):
        if isinstance(text, str) and text.endswith((".txt", ".md")) and len(text.split()) == 1:
            raise BadTasks(f"{name} takes text or a pathlib.Path, and {text!r} looks like a file's name")

    def dataset(tiers: str | Sequence[str], split: Split) -> Any:
        return Dataset.from_list(
            [
                {"question": prompt, "answer": spec.id, "info": {"spec_id": spec.id, "tier": level}}
                for spec, level, prompt in plate_tasks(tiers, split, scorer_version)
            ]
        )

    return vf.SingleTurnEnv(
        dataset=dataset(tier, "train"),
        eval_dataset=dataset(tier if eval_tier is None else eval_tier, "eval"),
        system_prompt=system_message(hints, system_prompt, cheat_sheet),
        rubric=PlateRubric(
            Rewarder(url, scorer_version, reward, deadline=deadline, extraction=extraction), metrics
        ),
        **kwargs,
    )
