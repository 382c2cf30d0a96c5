"""Running one program both ways."""

import re
from unittest import mock

from gaugeblock.kinds import registry
from gaugeblock.submissions import parse_submission
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Limits

SCRIPT = {"dialects": {"variable": None}}
_ADDRESS = re.compile("0x[0-9a-f]+")


def _built(build, code, limits=None, **options):
    """The BREP, or the failure."""
    try:
        return build(code, limits or Limits(), **options)
    except NotBuilt as failure:
        return failure.outcome, _ADDRESS.sub("", failure.detail), failure.cause


def afresh(slot, code, **options):
    return _built(slot.jail().build, code, **options)


def offered(slot, code, caller="tests", **options):
    """What the reused process built, or None if it left the program to a fresh fork."""
    jail = slot.jail()
    with jail.reusing(caller), mock.patch.object(jail, "build", return_value=None):
        return _built(jail.build_answer, code, **options)


def both_ways(slot, submission):
    """How the two ways compare. The kernel's last digits vary even between fresh forks of two builders."""
    submission, references = parse_submission(submission), {}
    job = job_for(submission, Limits())
    options = SCRIPT if hasattr(job, "variable") else {}
    if (made := offered(slot, getattr(job, "program", "import os"), **options)) is None:
        return "fresh fork"
    if made == (fresh := afresh(slot, job.program, **options)):
        return "same bytes"
    if not (isinstance(made, bytes) and isinstance(fresh, bytes)):
        return "DIFFERENT"
    registry.named(job.kind).map_references(
        submission.given(), lambda each: references.update({each.digest: each})
    )
    results = []
    for brep in (made, fresh):
        with mock.patch.object(slot.jail(), "build_answer", return_value=brep):
            result = slot.run(job, references.__getitem__)
        results.append((result.reward, result.outcome, result.failed_checks))
    return "same verdict" if results[0] == results[1] else "DIFFERENT"
