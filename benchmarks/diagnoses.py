"""How often a misplaced shape is named, how often one is claimed wrongly, and what that costs."""

import argparse
import contextlib
import gzip
import json
import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

from gaugeblock.kinds.referenced import RIGHT_SHAPE
from gaugeblock.replies import extract_code
from gaugeblock.submissions import resolve_spec
from gaugeblock.tasks.reference import reference_program
from gaugeblock_workers import explanations
from gaugeblock_workers.slot import ProgramSlot
from tests.support.misplacing import put_back, scored

START = """
import cadquery as cq
result = cq.Compound.makeCompound([each for value in solid.vals() for each in value.Solids()])
box = result.BoundingBox()
step = cq.Vector(0.3, -0.2, 0.1) * box.DiagonalLength
"""
STRETCH = "transformGeometry(cq.Matrix([[1.05, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]))"
CUT = "cut(cq.Solid.makeBox(box.xlen / 20, 99, 99, (box.xmin, -50, -50)))"
CHANGES = {
    "shifted": "translate(step)",
    "turned 90°": "rotate((0, 0, 0), (1, 0, 0), 90)",
    "turned anyhow": "rotate((0, 0, 0), (1, 2, 3), 40).translate(step)",
    "scaled": "scale(1.5)",
    "in inches": "scale(1 / 25.4)",
    "stretched 5%, shifted": f"{STRETCH}.translate(step)",
    "cut 5% short, shifted": f"{CUT}.translate(step)",
    "mirrored, shifted": "mirror('YZ').translate(step)",
}


def cases(rows):
    for row in rows:
        if "step" in row:
            yield "programs against STEP", f"{row['code']}\n{START}", {"step": row["step"]}
            yield (
                "the same, shifted",
                f"{row['code']}\n{START}result = result.translate(step)",
                {"step": row["step"]},
            )
            for name, change in CHANGES.items():
                yield name, f"{row['code']}\n{START}result = result.{change}", {"code": row["code"] + START}
        else:
            spec = resolve_spec(row.get("spec") or row["spec_id"])
            yield "recorded plates", extract_code(row["completion"]).code, {"code": reference_program(spec)}


def is_borne_out(slot, submission, found):
    """By scoring it again: once moved back by CadQuery, and once as the advice says."""
    nearly = {"threshold": 0.95}
    if found["iou"] < RIGHT_SHAPE:
        submission = submission | nearly
    moved = submission | {"completion": put_back(submission["completion"], found["placement"])}
    # Where the unit box is advised, `iou` is the box's, and the move's may be a little lower.
    trials = [moved | nearly if found["fix"] == {"align": "unit-box"} else moved]
    trials += [submission | found["fix"]] if found["fix"] else []
    return all(scored(slot, trial).outcome == "pass" for trial in trials)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSONL: answers to plates, or `code` and `step`")
    parser.add_argument("--kind", default="shape", choices=("shape", "part"))
    parser.add_argument("--sample", type=int, default=100, help="rows of each file")
    arguments = parser.parse_args()
    rows = []
    for path in arguments.files:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            read = [json.loads(line) for line in lines if line.strip()]
        rows += random.Random(0).sample(read, min(arguments.sample, len(read)))

    counts, causes, spent, explained = defaultdict(Counter), defaultdict(Counter), [], explanations.explained

    def timed(*given):
        started = time.perf_counter()
        try:
            return explained(*given)
        finally:
            spent.append(1000 * (time.perf_counter() - started))

    with contextlib.closing(ProgramSlot()) as slot, mock.patch.object(explanations, "explained", timed):
        slot.mend()
        for name, program, reference in cases(rows):
            spent.clear()
            submission = {"kind": arguments.kind, "completion": program, "reference": reference}
            result, count = scored(slot, submission), counts[name]
            count.update(
                answers=1, partial=result.outcome == "partial", run_ms=result.timing.run_ms, ms=sum(spent)
            )
            if found := (result.measured or {}).get("misplacement"):
                right = found["iou"] >= RIGHT_SHAPE
                count.update(right=right, nearly=not right, advised=bool(found["fix"]))
                causes[name][found["faults"][0]] += 1
                if not is_borne_out(slot, submission, found):
                    count.update(wrong=1)
                    print(f"Wrong, in {name}: {result.detail}\n{program}", file=sys.stderr, flush=True)
    columns = ("answers", "partial", "right", "nearly", "advised", "wrong")
    print(f"{'':<24}", *(f"{column:>8}" for column in columns), "  added")
    for name, count in counts.items():
        added = f"{count['ms'] / (count['run_ms'] - count['ms']):>7.0%}"
        print(f"{name:<24}", *(f"{count[column]:>8}" for column in columns), added, dict(causes[name]))
    sys.exit(any(count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    main()
