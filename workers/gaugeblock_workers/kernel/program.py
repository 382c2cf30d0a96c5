"""One answer's process. Once the model's code has started, nothing that it sends is believed."""

import __future__

import functools
import io
import mmap
import random
import sys
import types
from collections.abc import Callable
from typing import Any

import cadquery
import numpy.random
from OCP.BRepTools import BRepTools
from OCP.TopoDS import TopoDS_Shape
from OCP.TopTools import TopTools_FormatVersion

from gaugeblock_workers.kernel import hashing
from gaugeblock_workers.kernel.dialects import CADQUERY_NAMES, Dialects
from gaugeblock_workers.kernel.errors import is_out_of_memory
from gaugeblock_workers.kernel.failures import FILENAME, explain
from gaugeblock_workers.sandbox.channel import MAX_REPLY_BYTES, Channel, Tag, failure_frame, frame
from gaugeblock_workers.sandbox.faults import NotBuilt

_RESERVE_BYTES = 8 << 20

numpy.random.seed(0)  # once, in the builder: unlike `random`, it is not seeded anew by a fork


class _Discard(io.RawIOBase):
    """Drops output without a system call, so that printing never counts against the scratch quota."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return len(data)

    def fileno(self) -> int:
        return 1


def prepare(harness: type[Dialects] = Dialects) -> Callable[[Channel], None]:
    silence()
    sys.argv = ["answer.py"]
    random.seed(0)  # so that equal programs get equal verdicts
    hashing.hash_shapes_in_order()
    return functools.partial(_answer, harness)


def silence() -> None:
    sys.stdout = sys.stderr = io.TextIOWrapper(io.BufferedWriter(_Discard()), "utf-8", "backslashreplace")


def _answer(harness: type[Dialects], channel: Channel) -> None:
    arguments, _ = channel.receive()
    # Given back on failure, when there may be no other memory left to describe it with.
    reserve = mmap.mmap(-1, _RESERVE_BYTES, mmap.MAP_PRIVATE)
    try:
        reply = frame(Tag.RESULT, brep(_build(harness, **arguments)))
    except BaseException as error:
        reserve.close()
        reply = failure_frame(error if isinstance(error, NotBuilt) else explain(error))
    channel.send(reply)


def _build(harness: type[Dialects], code: str, dialects: dict[str, Any] | None = None) -> TopoDS_Shape:
    if dialects is None:
        _run(code, module := _module(CADQUERY_NAMES))
        return part(vars(module))
    (script := harness(**dialects)).install()
    try:
        _run(code, module := _module(script.libraries() | script.names))
    except SystemExit as ending:  # as scripts end
        if ending.code:
            raise
    return script.part(vars(module))


def _module(names: dict[str, object]) -> types.ModuleType:
    module = types.ModuleType("answer")
    vars(module).update(names)
    sys.modules[module.__name__] = module
    return module


def _run(code: str, module: types.ModuleType) -> None:
    try:
        compiled = compile(code, FILENAME, "exec", __future__.annotations.compiler_flag, dont_inherit=True)
    except SyntaxError as error:
        where = f"line {error.lineno}: " if error.lineno else ""
        raise NotBuilt("syntax_error", f"{where}{type(error).__name__}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError, OverflowError) as error:
        raise NotBuilt(
            "syntax_error", f"the code does not compile: {type(error).__name__}: {error}"
        ) from None
    exec(compiled, vars(module))


def part(namespace: dict[str, Any]) -> TopoDS_Shape:
    if (result := namespace.get("result")) is None:
        raise NotBuilt("no_solid", "the code does not put a part in `result`")
    if isinstance(result, cadquery.Workplane):
        shapes = [item for item in result.objects if _holds_shape(item)]
        if not shapes:
            raise NotBuilt("no_solid", "`result` is a Workplane with no shape on its stack")
        result = shapes[0] if len(shapes) == 1 else cadquery.Compound.makeCompound(shapes)
    if not _holds_shape(result):
        raise NotBuilt("no_solid", f"`result` is of type {type(result).__name__}, not a Workplane or a Shape")
    return result.wrapped


def _holds_shape(item: object) -> bool:
    wrapped = getattr(item, "wrapped", None)
    return isinstance(wrapped, TopoDS_Shape) and not wrapped.IsNull()


def brep(shape: TopoDS_Shape) -> bytes:
    stream = io.BytesIO()
    try:
        BRepTools.Write_s(shape, stream, False, False, TopTools_FormatVersion.TopTools_FormatVersion_CURRENT)
    except Exception as error:
        if is_out_of_memory(error):
            raise
        why = f"the part cannot be exported: {type(error).__name__}: {error}"
        raise NotBuilt("unmeasurable", why) from None
    if stream.tell() > MAX_REPLY_BYTES:
        raise NotBuilt("too_large", f"the part's BREP is over {MAX_REPLY_BYTES >> 20} MiB")
    return stream.getvalue()
