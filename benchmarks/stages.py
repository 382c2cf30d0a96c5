"""Where a slot's time goes, in milliseconds for each answer. Takes an optional file of answers."""

import contextlib
import sys
import time
from collections import Counter
from unittest import mock

from benchmarks import workload
from gaugeblock_workers.plate.scoring import PlateJob
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.sandbox.remote import Fork
from gaugeblock_workers.slot import ProgramSlot

TIMED = [
    (Fork, "__init__"),
    (Fork, "_await_jailed"),
    (Fork, "close"),
    (Jail, "build_answer"),
    (Jail, "inspect"),
]


def timed(owner, name, seconds):
    original = getattr(owner, name)

    def call(*arguments, **options):
        started = time.perf_counter()
        try:
            return original(*arguments, **options)
        finally:
            seconds[name] += time.perf_counter() - started

    return mock.patch.object(owner, name, call)


def main():
    answers = list(workload.recorded(sys.argv[1]) if sys.argv[1:] else workload.generated(96))
    jobs = [PlateJob(program=code, spec=spec, scorer="0.4.0", limits=Limits()) for code, spec in answers]
    seconds = Counter()
    with contextlib.closing(ProgramSlot()) as slot, contextlib.ExitStack() as patches:
        slot.mend()
        for owner, name in TIMED:
            patches.enter_context(timed(owner, name, seconds))
        total = sum(slot.run(job).timing.run_ms for job in jobs) / 1000
    stages = {"fork": seconds["__init__"], "jail": seconds["_await_jailed"], "reap": seconds["close"]}
    stages["program"] = seconds["build_answer"] - sum(stages.values())
    stages["inspector"] = seconds["inspect"]
    stages["rubric"] = total - sum(stages.values())
    for stage, spent in stages.items():
        print(f"{stage:<10}{spent / len(jobs) * 1000:6.1f} ms {spent / total:4.0%}")


if __name__ == "__main__":
    main()
