"""From each kind of submission to its job."""

from typing import Literal

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MIB
from gaugeblock.references import Reference
from gaugeblock.replies import Extraction, Reply, between_tags, extract_code, is_oversize, reply_text
from gaugeblock.results import Result
from gaugeblock.submissions import RoundtripSubmission, ShapeSubmission, Submission
from gaugeblock.text import utf8
from gaugeblock_workers import roundtrip
from gaugeblock_workers.jobs import Job, PlateJob, RoundtripJob, ShapeJob
from gaugeblock_workers.plate import rules
from gaugeblock_workers.plate import scoring as plate
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.shape import rules as shape

SCORERS = {"cad": list(rules.RUBRICS), "roundtrip": [roundtrip.SCORER], "shape": [shape.SCORER]}
_ROLES: dict[str, Literal["code", "text"]] = {"sender": "code", "receiver": "text"}


def job_for(submission: Submission, limits: Limits) -> Job | Result:
    """The job, or the verdict itself where the reply leaves nothing to run."""
    if isinstance(submission, RoundtripSubmission):
        return _roundtrip_job(submission)
    if isinstance(submission, ShapeSubmission):
        return _shape_job(submission, limits)
    try:
        program = _program(submission.completion, submission.extraction)
    except NotBuilt as failure:
        return plate.not_built(failure, submission.scorer)
    spec = submission.plate.model_copy(update={"id": None})
    return PlateJob(program=program, spec=spec, scorer=submission.scorer, limits=limits)


def _shape_job(submission: ShapeSubmission, limits: Limits) -> ShapeJob:
    assert isinstance(submission.reference, Reference), "names are looked up on the way in"
    choices = submission.model_dump(include={"align", "threshold", "variable"})
    job = ShapeJob(reference=submission.reference.digest, limits=limits, **choices)
    try:
        job.program = _program(submission.completion)
    except NotBuilt as failure:
        job.failure = failure.outcome, failure.detail
    return job


def _program(completion: Reply, extraction: Extraction = "auto") -> str:
    text = reply_text(completion, extraction)
    if is_oversize(text):
        raise NotBuilt("too_large", f"the reply is over {MAX_MODEL_TEXT_BYTES // MIB} MiB")
    code, why_empty = extract_code(text, extraction)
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
        if is_oversize(given):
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
