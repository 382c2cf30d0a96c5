"""Building one program both ways."""

import re
from unittest import mock

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Limits

_ADDRESS = re.compile("0x[0-9a-f]+")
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


def offered(slot, code, **options):
    """What the reused process built, or None if it left the program to a fresh fork."""
    with mock.patch.object(slot.jail(), "build", return_value=None):
        return reused(slot, code, **options)[0]


def same(one, other):
    """Byte for byte, but for any address in an error's text."""
    if isinstance(one, bytes):
        return one == other
    return _ADDRESS.sub("", str(one)) == _ADDRESS.sub("", str(other))


def afresh(slot, code, limits=None, **options):
    return built(slot.jail().build, code, limits, **options)
