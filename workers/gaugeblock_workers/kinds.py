"""Every kind that the workers can judge."""

import json
import pkgutil
from typing import Any

from gaugeblock.fields import BaseSubmission
from gaugeblock.results import Result
from gaugeblock_workers.jobs import Job, ProgramJob
from gaugeblock_workers.judges import Judge
from gaugeblock_workers.sandbox.jail import Limits

_JUDGES = (
    "gaugeblock_workers.plate.scoring:PlateJudge",
    "gaugeblock_workers.roundtrip.scoring:RoundtripJudge",
    "gaugeblock_workers.shape.scoring:ShapeJudge",
    "gaugeblock_workers.part.scoring:PartJudge",
    "gaugeblock_workers.design.scoring:DesignJudge",
)

JUDGES: dict[str, type[Judge[Any, Any]]] = {
    judge.job.model_fields["kind"].default: judge for judge in map(pkgutil.resolve_name, _JUDGES)
}
SCORERS = {kind: list(judge.scorers) for kind, judge in JUDGES.items()}


def job_for(submission: BaseSubmission, limits: Limits) -> Job | Result:
    """The job, or the verdict itself where the reply leaves nothing to run."""
    job = JUDGES[submission.kind].job_for(submission, limits)
    if isinstance(job, ProgramJob):
        job.drawing = getattr(submission, "drawing", False)
    return job


def load_job(text: str) -> Job:
    fields = json.loads(text)
    return JUDGES[fields["kind"]].job.model_validate(fields)
