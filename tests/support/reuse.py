"""Building one program both ways."""

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Limits

SCRIPT = {"dialects": {"variable": None}}


def built(build, code, limits=None, **options):
    """The BREP, or the failure."""
    try:
        return build(code, limits or Limits(), **options)
    except NotBuilt as failure:
        return failure.outcome, failure.detail, failure.cause


def reused(slot, code, limits=None, caller="tests", **options):
    """What it built, and whether the reused process decided that."""
    before = slot.events["reuse_ran"]
    with slot.jail().reusing(caller):
        made = built(slot.jail().build_answer, code, limits, **options)
    return made, slot.events["reuse_ran"] > before


def afresh(slot, code, limits=None, **options):
    return built(slot.jail().build, code, limits, **options)
