"""Whether every program that we have builds the same in the reused process as in a fresh fork."""

import argparse
import contextlib
import gzip
import json
import random
import sys
from collections import Counter
from pathlib import Path

from gaugeblock.replies import extract_code, reply_text
from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.parts import part_tasks
from gaugeblock_evaluation.validation import mutants, programs
from gaugeblock_evaluation.validation.design import trial as design_trial
from gaugeblock_evaluation.validation.part import suite
from gaugeblock_evaluation.validation.part import trial as part_trial
from gaugeblock_evaluation.validation.part.catalogue import PARTS
from gaugeblock_workers.slot import ProgramSlot
from tests.support.reuse import SCRIPT, afresh, offered, same
from tests.support.tasks import first


def own_sets():
    plates = (each for scorer in ("0.4.0", "0.5.0") for each in mutants.mutants(scorer))
    yield "plate validation", {}, (programs.program(each.part) for each in plates)
    yield (
        "part validation",
        SCRIPT,
        (each.program for each in part_trial.variants(suite.cases(PARTS.values()))),
    )
    yield "design validation", SCRIPT, (each.submission()["completion"] for each in design_trial.all_cases())
    yield (
        "generated tasks",
        SCRIPT,
        (each.solution for make in (part_tasks, design_tasks) for each in first(150, make)),
    )


def file_sets(paths):
    for path in map(Path, paths):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            rows = [json.loads(line) for line in lines if line.strip()]
        if answers := [
            extract_code(reply_text(row["completion"])).code for row in rows if "completion" in row
        ]:
            yield path.name, {}, answers
        else:
            yield path.name, SCRIPT, [row["code"] for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="JSONL, gzipped or not, with `completion` or `code`")
    parser.add_argument("--only-files", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sets = [*file_sets(arguments.files), *([] if arguments.only_files else own_sets())]
    cases = [(name, options, code) for name, options, codes in sets for code in dict.fromkeys(codes)]
    random.Random(arguments.seed).shuffle(cases)
    counts = {name: Counter() for name, *_ in sets}
    with contextlib.closing(ProgramSlot()) as slot:
        for name, options, code in cases:
            # A program that the reused process does not decide takes the same path either way.
            if (made := offered(slot, code, **options)) is None:
                counts[name]["fresh fork"] += 1
            elif same(made, fresh := afresh(slot, code, **options)):
                counts[name]["same"] += 1
            else:
                counts[name]["DIFFERENT"] += 1
                print(f"In {name}:\n{code}\n{str(made)[:200]}\n{str(fresh)[:200]}", flush=True)
    for name, count in counts.items():
        print(f"{name:<32}", ", ".join(f"{number:,} {what}" for what, number in count.most_common()))
    sys.exit(any(count["DIFFERENT"] for count in counts.values()))


if __name__ == "__main__":
    main()
