"""The slot's side of drawing. A judge attaches a scene to its verdict, and the slot draws it afterwards."""

import dataclasses

from pydantic import PrivateAttr

from gaugeblock.limits import MAX_DRAWING_BYTES
from gaugeblock.results import Result
from gaugeblock_workers.drawing.scene import Scene
from gaugeblock_workers.drawing.transfer import packed
from gaugeblock_workers.jobs import ProgramJob
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

_ANSWERS = "gaugeblock_workers.drawing.answer"
_SHEETS = "gaugeblock_workers.drawing.sheet"


class _Undrawn(Result):
    _verdict: Result = PrivateAttr()
    _scene: Scene = PrivateAttr()


def with_drawing(verdict: Result, job: ProgramJob, scene: Scene) -> Result:
    """For a judge to return. If the job asks for a drawing, the slot makes it once the verdict is final."""
    if not job.drawing:
        return verdict
    undrawn = _Undrawn.model_construct(**dict(verdict))
    undrawn._verdict, undrawn._scene = verdict, scene
    return undrawn


def detached(result: Result) -> tuple[Result, Scene | None]:
    return (result._verdict, result._scene) if isinstance(result, _Undrawn) else (result, None)


def draw(scene: Scene, limits: Limits, jail: Jail) -> str:
    """In two inspectors, so that the one that reads the answer's BREP never holds a reference."""
    limits = dataclasses.replace(limits, measure_timeout=limits.draw_timeout)
    data, description = packed([scene.brep, scene.pose, scene.wanted and scene.wanted.tolerance])
    projected = jail.transform(data, limits, _ANSWERS, description=description)
    data, description = packed([projected, scene.overlays, scene.wanted, scene.pose])
    svg = jail.transform(data, limits, _SHEETS, description=description, most_bytes=MAX_DRAWING_BYTES)
    if len(svg) > MAX_DRAWING_BYTES:
        raise NotBuilt(
            "too_large", f"the drawing is over {MAX_DRAWING_BYTES:,} bytes, even without its detail"
        )
    return svg.decode("ascii")
