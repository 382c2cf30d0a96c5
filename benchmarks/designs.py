"""What ten requirements add to the time of one answer."""

import statistics
import uuid

from benchmarks import workload

_GATES_ALONE = [{"check": "bodies", "value": {"min": 1}}]
# Run in place of an export, so that the program is built and nothing is measured.
_STOP = "\nraise ValueError"


def median_seconds(programs, rounds, client):
    """For each part, the slot's time to build it, to pass the gates too, and to meet ten requirements."""

    def score(program, requirements):
        return client.score_design(f"{program}\n# {uuid.uuid4()}", requirements)

    probe = [{"check": "size", "x": 1}, {"check": "wall", "min": 1e-3}]
    parts = []
    for program in programs:
        if (found := score(program, probe)).metrics["valid"]:
            extent, wall, _ = found.measured["readings"]
            parts.append(
                (program, workload.design_requirements(extent | {"thinnest": max(wall["thinnest"], 1e-3)}))
            )
    times = []
    for program, ten in parts:
        turns = [
            [
                score(*each).timing.run_ms / 1000
                for each in ((program + _STOP, ten), (program, _GATES_ALONE), (program, ten))
            ]
            for _ in range(rounds)
        ]
        times.append([statistics.median(each) for each in zip(*turns, strict=True)])
    return tuple(zip(*times, strict=True))
