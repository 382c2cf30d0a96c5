"""Where a slot's time goes, in milliseconds for each answer."""

import argparse
import contextlib
import time
from collections import Counter
from unittest import mock

from benchmarks import workload
from gaugeblock.submissions import parse_submission
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.slot import ProgramSlot


def timed(name, stage_of, seconds):
    original = getattr(Jail, name)

    def call(*arguments, **options):
        started = time.perf_counter()
        try:
            return original(*arguments, **options)
        finally:
            seconds[stage_of(*arguments)] += time.perf_counter() - started

    return mock.patch.object(Jail, name, call)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", nargs="?", help="Plates, as for the main benchmark")
    parser.add_argument("--pairs", help="Shapes in groups of 8, in place of plates")
    arguments, seconds = parser.parse_args(), Counter()
    if arguments.pairs:
        given = workload.shape_submissions(workload.recorded_pairs(arguments.pairs)[::4], 8)
    else:
        given = workload.submissions(
            workload.recorded(arguments.answers) if arguments.answers else workload.generated(96)
        )
    submissions = list(map(parse_submission, given))
    with contextlib.closing(ProgramSlot()) as slot, contextlib.ExitStack() as patches:
        slot.mend()
        patches.enter_context(timed("build_answer", lambda *_: "the program", seconds))
        patches.enter_context(timed("_inspect", lambda *given: given[3].partition(".")[2], seconds))
        results = (
            slot.run(job_for(each, Limits()), lambda _, each=each: each.reference) for each in submissions
        )
        total = sum(result.timing.run_ms for result in results) / 1000
    for stage, spent in {**seconds, "the rest": total - seconds.total()}.items():
        print(f"{stage:<18}{spent / len(submissions) * 1000:6.1f} ms {spent / total:4.0%}")


if __name__ == "__main__":
    main()
