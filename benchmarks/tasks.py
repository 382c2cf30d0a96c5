"""Whether generated tasks are sound: each solution passes, and each feature changes its part."""

import argparse
import sys

from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.parts import part_tasks
from gaugeblock_service import LocalScorer
from tests.support.tasks import first, proving

_SHARES = (
    (part_tasks, "train", 0.45),
    (part_tasks, "test", 0.3),
    (design_tasks, "train", 0.15),
    (design_tasks, "test", 0.1),
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--slots", type=int)
    arguments, failures = parser.parse_args(), 0
    with LocalScorer(arguments.slots) as scorer:
        for generate, split, share in _SHARES:
            tasks = first(round(share * arguments.count), generate, split)
            scored = zip(tasks, scorer.score_many(map(proving, tasks)), strict=True)
            failed = [f"{task.id}: {result.detail}" for task, result in scored if result.reward != 1]
            print(
                f"{generate.__name__}, {split}: {len(tasks) - len(failed)} of {len(tasks)} are sound",
                *failed,
                sep="\n",
            )
            failures += len(failed)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
