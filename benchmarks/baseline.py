"""What a trainer would do without the service: plain `import cadquery`, a fork for each answer, and boolean
rods in the parent. No jail and no HTTP. It shares the service's rubric, but none of its shortcuts."""

import concurrent.futures
import io
import math
import multiprocessing
import os
import signal
import tempfile

from gaugeblock import PlateSpec


def _load(folder):
    import cadquery

    from gaugeblock_workers.plate import bores

    os.chdir(folder)  # some answers export files
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # Otherwise the first rod starts a thread pool, and every later fork hangs on it.
    cadquery.occ_impl.shapes.setThreads(1)
    bores.plainly_open = lambda *_: False


def build(code, names=("result",)):
    import cadquery as cq

    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(10)
            os.dup2(1, 2)
            exec(code, namespace := {"cq": cq, "cadquery": cq, "math": math})
            part = next(namespace[name] for name in names if name in namespace)
            if isinstance(part, cq.Workplane):
                shapes = [item for item in part.objects if isinstance(item, cq.Shape)]
                part = shapes[0] if len(shapes) == 1 else cq.Compound.makeCompound(shapes)
            part.exportBrep(brep := io.BytesIO())
            with os.fdopen(writer, "wb") as pipe:
                pipe.write(brep.getvalue())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        brep = pipe.read()
    os.waitpid(child, 0)
    return brep


def build_here(code):
    """With no isolation at all: what one answer does to this process, every later one meets."""
    import cadquery as cq

    try:
        exec(code, namespace := {"cq": cq, "cadquery": cq, "math": math})
        part = namespace["result"]
        if isinstance(part, cq.Workplane):
            shapes = [item for item in part.objects if isinstance(item, cq.Shape)]
            part = shapes[0] if len(shapes) == 1 else cq.Compound.makeCompound(shapes)
        return part if isinstance(part, cq.Shape) else None
    except (Exception, SystemExit):
        return None


def score_here(submission):
    return _judged(build_here(submission["completion"]), submission)


def _score(submission):
    from gaugeblock_workers.kernel.inspector import read_brep

    brep = build(submission["completion"])
    return _judged(read_brep(brep) if brep else None, submission)


def _judged(part, submission):
    from gaugeblock_workers.plate.measure import measure
    from gaugeblock_workers.plate.scoring import judge
    from gaugeblock_workers.sandbox.faults import NotBuilt

    if part is None:
        return 0.0, []
    try:
        facts = measure(part, exact=False)
    except NotBuilt:
        return 0.0, []
    result = judge(facts, PlateSpec(**submission["spec"]), "0.4.0")
    return result.reward, result.failed_checks


class Baseline(concurrent.futures.ProcessPoolExecutor):
    def __init__(self, cores):
        self._folder = tempfile.TemporaryDirectory()
        super().__init__(cores, multiprocessing.get_context("spawn"), _load, [self._folder.name])

    def verdicts(self, submissions, score=_score):
        return list(self.map(score, submissions))
