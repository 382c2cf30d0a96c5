"""Whether every program that we have builds the same in the reused process as in a fresh fork."""

import argparse
import contextlib
import gzip
import json
import random
import sys
from collections import Counter
from pathlib import Path

from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.parts import part_tasks
from gaugeblock_evaluation.validation import mutants, programs
from gaugeblock_evaluation.validation.design import trial as design_trial
from gaugeblock_evaluation.validation.part import suite
from gaugeblock_evaluation.validation.part import trial as part_trial
from gaugeblock_evaluation.validation.part.catalogue import PARTS
from gaugeblock_workers.slot import ProgramSlot
from tests.support.reuse import both_ways
from tests.support.tasks import first


def own_sets():
    yield (
        "plate validation",
        (
            {"kind": "cad", "completion": programs.program(each.part), "spec": each.spec, "scorer": scorer}
            for scorer in ("0.4.0", "0.5.0")
            for each in mutants.mutants(scorer)
        ),
    )
    yield "part validation", (each.submission() for each in part_trial.variants(suite.cases(PARTS.values())))
    yield "design validation", (each.submission() for each in design_trial.all_cases())
    tasks = (each for generate in (part_tasks, design_tasks) for each in first(150, generate))
    yield "generated tasks", ({**each.label, "completion": each.solution} for each in tasks)


def file_sets(paths):
    for path in map(Path, paths):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            rows = [json.loads(line) for line in lines if line.strip()]
        yield path.name, [submission for row in rows for submission in _submissions(row)]


def _submissions(row):
    if "step" in row:
        return [
            {"kind": kind, "completion": row["code"], "reference": {"step": row["step"]}}
            for kind in ("shape", "part")
        ]
    return (
        [{"kind": "cad", "completion": row["completion"], "spec": row.get("spec") or row["spec_id"]}]
        if "completion" in row
        else []
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", help="JSONL, gzipped or not: answers to plates, or `code` and `step`"
    )
    parser.add_argument("--only-files", action="store_true")
    parser.add_argument("--shard", type=int, nargs=2, default=(1, 1), metavar=("K", "OF"))
    arguments = parser.parse_args()
    sets = [*file_sets(arguments.files), *([] if arguments.only_files else own_sets())]
    cases = [(name, submission) for name, submissions in sets for submission in submissions]
    random.Random(0).shuffle(cases)
    counts = {name: Counter() for name, _ in sets}
    with contextlib.closing(ProgramSlot()) as slot:
        for name, submission in cases[arguments.shard[0] - 1 :: arguments.shard[1]]:
            counts[name][found := both_ways(slot, submission)] += 1
            if found == "DIFFERENT":
                print(f"In {name}:\n{submission['completion']}", flush=True)
    for name, count in counts.items():
        print(f"{name:<32}", ", ".join(f"{number:,} {what}" for what, number in count.most_common()))
    sys.exit(any(count["DIFFERENT"] for count in counts.values()))


if __name__ == "__main__":
    main()
