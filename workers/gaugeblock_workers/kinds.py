"""From each kind of submission to its job."""

from typing import Literal

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MIB
from gaugeblock.replies import between_tags, extract_code, reply_text
from gaugeblock.results import Result
from gaugeblock.submissions import CadSubmission, RoundtripSubmission, Submission
from gaugeblock.text import utf8
from gaugeblock_workers import roundtrip
from gaugeblock_workers.jobs import Job, PlateJob, RoundtripJob
from gaugeblock_workers.plate import rules
from gaugeblock_workers.plate import scoring as plate
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Limits

SCORERS = {"cad": list(rules.RUBRICS), "roundtrip": [roundtrip.SCORER]}
_ROLES: dict[str, Literal["code", "text"]] = {"sender": "code", "receiver": "text"}


def job_for(submission: Submission, limits: Limits) -> Job | Result:
    """The job, or the verdict itself where the reply leaves nothing to run."""
    if isinstance(submission, RoundtripSubmission):
        return _roundtrip_job(submission)
    try:
        program = _program(submission)
    except NotBuilt as failure:
        return plate.not_built(failure, submission.scorer)
    spec = submission.plate.model_copy(update={"id": None})
    return PlateJob(program=program, spec=spec, scorer=submission.scorer, limits=limits)


def _program(submission: CadSubmission) -> str:
    text = reply_text(submission.completion, submission.extraction)
    if _oversize(text):
        raise NotBuilt("too_large", f"the reply is over {MAX_MODEL_TEXT_BYTES // MIB} MiB")
    code, why_empty = extract_code(text, submission.extraction)
    if not code:
        raise NotBuilt("no_code", why_empty)
    return code


def _roundtrip_job(submission: RoundtripSubmission) -> RoundtripJob:
    payloads: dict[str, str] = {}
    oversize = None
    for role, tag in _ROLES.items():
        bare, reply = getattr(submission, tag), getattr(submission, role)
        if submission.errored and bare is None and reply is None:
            continue
        given = reply_text(reply) if bare is None else bare
        if _oversize(given):
            oversize = role if bare is None else tag
        else:
            payloads[tag] = between_tags(given, tag) if bare is None else bare
    return RoundtripJob(
        original=submission.original,
        code_bytes=len(utf8(payloads["code"])) if "code" in payloads else None,
        text=payloads.get("text"),
        errored=submission.errored,
        oversize=oversize,
    )


def _oversize(text: str) -> bool:
    return len(text) > MAX_MODEL_TEXT_BYTES or len(utf8(text)) > MAX_MODEL_TEXT_BYTES
