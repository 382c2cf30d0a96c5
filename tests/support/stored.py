"""Stored shape results, for arithmetic that needs more of them than is worth building."""

import json

from tests.support.commands import gaugeblock, write_rows


def stored_shape(model, task, iou=1.0, /, **columns):
    passed = iou >= columns.get("threshold", 0.99)
    outline = {"bodies": 1, "through_holes": 0}
    return {
        "kind": "shape",
        "status": "scored",
        "scorer": "1",
        "cause": None,
        "reward": iou,
        "outcome": "pass" if passed else "partial",
        "checks": [{"name": "iou", "passed": passed, "detail": ""}],
        "metrics": {"iou": iou, "built": 1, "valid": 1, "topology_matches": 1, "chamfer": 1 - iou},
        "measured": {"answer": outline, "reference": outline},
        "align": "none",
        "threshold": 0.99,
        "model": model,
        "id": f"{task:08}",
        "reference": f"parts/{task}.step",
        "reference_digest": f"digest-{task}",
        "completion": f"result = part({task}, {iou})",
        **columns,
    }


def stored_run(model, ious, first=0, **columns):
    return [stored_shape(model, task, iou, **columns) for task, iou in enumerate(ious, first)]


def unscored(row, status="unavailable", **columns):
    return row | {"status": status, "reward": None, "outcome": None, "checks": [], "metrics": {}, **columns}


def files(folder, *runs):
    return [write_rows(folder / f"{index}.jsonl", rows) for index, rows in enumerate(runs)]


def as_json(*arguments):
    done = gaugeblock(*arguments, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def reported(*arguments, kind="shape"):
    """The kind's models by name, and its notes as one text."""
    found = as_json("report", *arguments)["kinds"][kind]
    return {line["model"]: line for line in found["models"]}, " ".join(found["notes"])
