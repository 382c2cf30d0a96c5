"""Whose turn it is, on the embedded queue's lines and a clock that only the test moves."""

import itertools
import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock_service.queues.base import QueuedJob
from gaugeblock_service.queues.memory_lines import MemoryLines
from gaugeblock_workers.shares import CREDIT_SECONDS


class Lab:
    """Slots whose jobs take the seconds that are written in them."""

    def __init__(self, slots=2, **weights):
        self.now, self.changes = 0.0, 0
        self.lines = MemoryLines(weights, 1, lambda: self.now)
        self.done = Counter()
        self._keys = map(str, itertools.count())
        self._last, self._busy = [None] * slots, {}

    def add(self, caller, count, seconds):
        self.lines.add([QueuedJob(next(self._keys), str(seconds), caller=caller) for _ in range(count)])

    def run(self, until):
        while not until():
            for slot, last in enumerate(self._last):
                if slot not in self._busy and (taken := self.lines.take(last, 0)):
                    self._busy[slot] = self.now + float(taken.jobs[0].job), taken
                    self.changes += last not in (None, taken.caller)
                    self._last[slot] = taken.caller
            self.now, taken = self._busy.pop(min(self._busy, key=lambda slot: self._busy[slot][0]))
            self.lines.finish(taken)
            self.done[taken.caller] += 1

    def seconds_used_in(self, seconds):
        before, end = self.lines.usage(), self.now + seconds
        self.run(lambda: self.now >= end)
        return {
            name: own.slot_seconds - before[name].slot_seconds for name, own in self.lines.usage().items()
        }


@given(
    st.sampled_from([1, 2, 7]),
    st.lists(st.tuples(st.floats(0.5, 4), st.floats(0.2, 2)), min_size=2, max_size=3),
)
def test_busy_callers_get_time_by_weight_however_long_their_answers_take(slots, callers):
    weights = {f"caller{number}": weight for number, (weight, _) in enumerate(callers)}
    lab = Lab(slots, **weights)
    for name, (_, seconds) in zip(weights, callers, strict=True):
        lab.add(name, int(400 / seconds), seconds)
    used = lab.seconds_used_in(400 / slots)
    assert used == pytest.approx({n: 400 * w / sum(weights.values()) for n, w in weights.items()}, rel=0.1)


@pytest.mark.parametrize("weights", [{}, {"farm": 10}, {"trainer": 10}])
@pytest.mark.parametrize("slots", [1, 2, 16])
def test_a_group_hardly_waits_behind_a_backlog(slots, weights):
    lab = Lab(slots, **weights)
    lab.add("farm", 4000, 0.05)
    for groups in (1, 2, 3):
        lab.seconds_used_in(10 / slots)
        lab.add("trainer", 8, 0.05)
        started = lab.now
        lab.run(lambda groups=groups: lab.done["trainer"] == 8 * groups)
        assert lab.now - started <= 0.05 * (2 + math.ceil(8 / slots)) + 1e-6


@pytest.mark.parametrize("at_once", [2, 1000])
def test_idle_time_is_neither_a_debt_nor_saved_up(at_once):
    lab = Lab()
    for total in range(at_once, 1001, at_once):
        lab.add("early", at_once, 0.5)
        lab.run(lambda total=total: lab.done["early"] == total)
    assert lab.now == pytest.approx(250, rel=0.02), "one caller had both slots"
    lab.add("early", 200, 0.5)
    lab.add("late", 200, 0.5)
    used = lab.seconds_used_in(30)
    assert used["late"] - used["early"] == pytest.approx(CREDIT_SECONDS, abs=2)


def test_slots_seldom_change_caller():
    lab = Lab(trainer=3)
    lab.add("farm", 3000, 0.03)
    lab.add("trainer", 3000, 0.03)
    lab.seconds_used_in(45)
    assert lab.changes < 0.02 * lab.done.total()


def test_work_in_two_lines_runs_once_and_stays_while_either_wants_it():
    lines = MemoryLines({}, 1)
    lines.add([QueuedJob(key, "", caller="farm") for key in "abc"])
    lines.add([QueuedJob(key, "", caller="trainer") for key in "bc"])
    lines.remove("farm", "ab")
    taken = list(iter(lambda: lines.take(None, 0), None))
    assert sorted(each.jobs[0].key for each in taken) == ["b", "c"]
