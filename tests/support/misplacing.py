"""Checking a diagnosis by other means than those that made it."""

import numpy as np
from scipy.spatial.transform import Rotation

from gaugeblock.submissions import parse_submission
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.sandbox.jail import Limits


def put_back(program, placement):
    """The program, with its `result` moved by CadQuery as a diagnosis says."""
    turn = Rotation.from_matrix(placement["rotation"]).as_rotvec(degrees=True)
    angle = float(np.linalg.norm(turn))
    axis = tuple(turn.tolist()) if angle else (0, 0, 1)
    return (
        f"{program}\nimport cadquery as cq\n"
        "result = cq.Compound.makeCompound(result.vals()) if isinstance(result, cq.Workplane) else result\n"
        f"result = result.rotate((0, 0, 0), {axis}, {angle}).scale({placement['scale']})"
        f".translate({tuple(placement['shift'])})"
    )


def scored(slot, submission, limits=None):
    parsed = parse_submission(submission)
    return slot.run(job_for(parsed, limits or Limits()), lambda _: parsed.reference)
