"""Trying generated tasks on a real scorer."""

import itertools

from gaugeblock.tasks.streams import FORMS

_STEP = """
volumes = [*globals().get("volumes", [0]), result.val().Volume()]
assert abs(volumes[-1] - volumes[-2]) > 0.5, "this step changed nothing"
"""


def first(count, generate, split="train", **choices):
    return list(itertools.islice(generate(split, **{"forms": FORMS, **choices}), count))


def proving(task):
    """Its solution as a submission, which raises at any feature that leaves the volume as it was."""
    imports, *steps = task.solution.split("\n\n")
    return {**task.label, "completion": "\n".join([imports, *(step + _STEP for step in steps)])}
