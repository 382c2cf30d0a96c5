"""The process that reads geometry. It runs no model code, but a hostile part can hang or crash it."""

import functools
import importlib
import io
import json
from collections.abc import Callable
from typing import Any, NoReturn

import cadquery
from OCP.BRepTools import BRepTools

from gaugeblock_workers.kernel.errors import is_out_of_memory
from gaugeblock_workers.sandbox.channel import MAX_INSPECTION_BYTES, Channel, Tag, failure_frame, frame
from gaugeblock_workers.sandbox.faults import NotBuilt


def prepare(module: str) -> Callable[[Channel], None]:
    """`module` has `measure(shape, **arguments)` for facts, or `transform(data, **arguments)` for bytes.

    It is loaded now, while this project is still readable.
    """
    loaded = importlib.import_module(module)
    transform = getattr(loaded, "transform", None) or functools.partial(_facts, loaded.measure)
    return functools.partial(_serve, transform)


def _facts(measure: Callable[..., Any], brep: bytes, **arguments: Any) -> bytes:
    return json.dumps(measure(read_brep(brep), **arguments), default=vars).encode()


def _serve(transform: Callable[..., bytes], channel: Channel) -> NoReturn:
    while True:
        arguments, data = channel.receive()
        try:
            if len(result := transform(data, **arguments)) > MAX_INSPECTION_BYTES:
                raise NotBuilt("too_large", f"the part's mesh is over {MAX_INSPECTION_BYTES >> 20} MiB")
            reply = frame(Tag.RESULT, result)
        except NotBuilt as failure:
            reply = failure_frame(failure)
        except Exception as error:
            detail = f"the part cannot be measured: {type(error).__name__}: {error}"
            detail += " (mem_mb sets the limit)" * is_out_of_memory(error)
            reply = failure_frame(NotBuilt("unmeasurable", detail))
        channel.send(reply)


def read_brep(brep: bytes) -> cadquery.Shape:
    try:
        shape = cadquery.Shape.importBrep(io.BytesIO(brep))
    except ValueError:
        raise NotBuilt("unmeasurable", "the part's BREP cannot be read") from None
    # The kernel would believe a stored mesh over the surfaces, and the answer may have edited it.
    BRepTools.Clean_s(shape.wrapped, True)
    return shape
