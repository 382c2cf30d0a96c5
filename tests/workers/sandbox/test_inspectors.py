import contextlib

import pytest

from benchmarks.workload import grille
from gaugeblock.submissions import parse_submission
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.slot import ProgramSlot
from tests.support.parts import part
from tests.support.samples import cad
from tests.support.shapes import shape


@pytest.mark.full
def test_only_idle_inspectors_that_a_large_part_swelled_are_ended():
    def score(given, times=1):
        submission = parse_submission(given)
        for _ in range(times):
            assert slot.run(job_for(submission, Limits()), lambda _: submission.reference).reward == 1

    large = "import cadquery as cq\n" + grille(21, 16, ".polygon(6, 4)")
    with contextlib.closing(ProgramSlot()) as slot:
        score(shape())
        score(part(large, large))
        score(cad(), 40)
        assert slot.events["inspector_restarts"] == 0
        score(cad(), 15)
        # Of the six that are idle, a part has three. Whether the smaller two swell depends on the allocator.
        assert 1 <= slot.events["inspector_restarts"] <= 3
        score(part(large, large))
