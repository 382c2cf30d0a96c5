"""The process that reads BREPs. It runs no model code, but a hostile BREP can hang or crash it."""

import functools
import importlib
import io
import json
from collections.abc import Callable
from typing import Any, NoReturn

import cadquery
from OCP.BRepTools import BRepTools

from gaugeblock_workers.sandbox.channel import Channel, Tag, failure_frame, frame
from gaugeblock_workers.sandbox.faults import NotBuilt


def prepare(module: str) -> Callable[[Channel], None]:
    """`module` has `measure(shape, **arguments)`. It is loaded now, while this project is still readable."""
    return functools.partial(_serve, importlib.import_module(module).measure)


def _serve(measure: Callable[..., Any], channel: Channel) -> NoReturn:
    while True:
        arguments, brep = channel.receive()
        try:
            facts = measure(read_brep(brep), **arguments)
            reply = frame(Tag.RESULT, json.dumps(facts, default=vars).encode())
        except NotBuilt as failure:
            reply = failure_frame(failure)
        except Exception as error:
            detail = f"the part cannot be measured: {type(error).__name__}: {error}"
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
