"""The process that runs plain programs, one after another."""

import gc
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from gaugeblock_workers.kernel import hashing, program
from gaugeblock_workers.kernel.dialects import Dialects
from gaugeblock_workers.kernel.failures import explain
from gaugeblock_workers.kernel.plain import vocabulary
from gaugeblock_workers.kernel.plain.defaults import SharedDefaults
from gaugeblock_workers.kernel.plain.guard import Guard
from gaugeblock_workers.kernel.plain.screening import NotPlain, guarded
from gaugeblock_workers.sandbox.channel import Channel, Tag, failure_frame, frame
from gaugeblock_workers.sandbox.faults import NotBuilt

# So that what is too deep for a fresh fork is surely too deep here.
_SPARE_FRAMES = 100
_DEFAULTS = SharedDefaults()


def prepare() -> Callable[[Channel], None]:
    program.silence()
    hashing.hash_shapes_in_order()
    sys.setrecursionlimit(sys.getrecursionlimit() - _SPARE_FRAMES)
    return _serve


def _serve(channel: Channel) -> NoReturn:
    while True:
        reply = _reply(**channel.receive()[0])
        if not _DEFAULTS.are_intact():
            sys.exit()  # which the slot takes for a crash
        channel.send(reply)
        del reply
        hashing.forget()
        gc.collect()


def _reply(code: str, dialects: dict[str, Any] | None = None) -> bytes:
    guard = Guard()
    try:
        try:
            reply = frame(Tag.RESULT, _build(code, dialects, guard))
        except Exception as error:
            guard.check_error(error)
            reply = failure_frame(error if isinstance(error, NotBuilt) else explain(error))
    except NotPlain:
        guard.given_up = True
    if guard.ran_short:
        sys.exit()  # the kernel may have been stopped half way through anything
    return frame(Tag.DECLINED) if guard.given_up else reply


def _build(code: str, dialects: dict[str, Any] | None, guard: Guard) -> bytes:
    compiled, harness = guarded(code), dialects is not None and Dialects(**dialects)
    modules = {name: guard.stand_in(module) for name, module in vocabulary.MODULES.items()}
    namespace = {"__name__": "answer", "__builtins__": guard.builtins, "cq": modules["cadquery"], **modules}
    for name, value in harness.names.items() if harness else ():
        namespace[name] = guard.stand_in(value) if callable(value) else value
    exec(compiled, namespace)
    if guard.given_up:
        raise NotPlain
    return program.brep(harness.part(namespace) if harness else program.part(namespace))
