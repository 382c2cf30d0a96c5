"""The life of a LocalScorer's processes."""

import gc

import psutil

from gaugeblock_service import LocalScorer
from tests.support.processes import eventually, is_running


def test_a_scorer_that_is_dropped_leaves_nothing_running():
    before = set(psutil.Process().children())
    scorer = LocalScorer(slots=1)
    assert scorer.ready()
    [builder] = set(psutil.Process().children()) - before
    del scorer
    gc.collect()
    eventually(lambda: not is_running(builder))
