"""Running programs and inspectors, and deciding whose fault it is when one goes wrong."""

import contextlib
import json
import logging
import shutil
import signal
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from gaugeblock_workers.sandbox import scratch
from gaugeblock_workers.sandbox.channel import CAD_RUNTIME, Tag, request_frame
from gaugeblock_workers.sandbox.faults import Cause, Failure, Fault, NotBuilt
from gaugeblock_workers.sandbox.remote import BuilderHandle, Exited, Fork, Garbled, Handle, OutOfTime
from gaugeblock_workers.sandbox.reuse import ReusedProcess

log = logging.getLogger(__name__)
T = TypeVar("T")

_ATTEMPTS = 3
_INSPECTIONS_PER_FORK = 500
# A large part leaves its inspector a large heap, which is worth keeping only while more such parts may come.
_SWOLLEN_BYTES, _IDLE_INSPECTIONS = 16 << 20, 50
_GREEDY_BYTES = 256 << 20
_DECIDED_BY_THE_PROGRAM = ("runtime_error", "no_solid")
# Far above any real part, and low enough that no product of three overflows in a rubric.
_LARGEST_FACT = 1e60
_FAILURE = TypeAdapter(tuple[Failure, str, Cause | None] | tuple[Failure, str])


@dataclass(frozen=True)
class Limits:
    exec_timeout: float = 10.0
    measure_timeout: float = 10.0
    mem_mb: int = 2048
    draw_timeout: float = field(default=10.0, repr=False)
    """It moves no verdict, so it is kept out of the repr that fingerprints are made from."""
    diagnose: bool = field(default=True, repr=False)
    """Nor does this: whether time is spent on saying why an answer failed."""


class _Doubtful(Exception):
    """A failure that may not be the answer's doing. `final` is what it means if it keeps happening."""

    def __init__(self, final: Exception) -> None:
        self.final = final


class Jail:
    """One builder and its forks. After a Fault or an OSError it must be closed, not used again."""

    def __init__(
        self,
        secrets: Iterable[Path] = (),
        events: Counter[str] | None = None,
        runtime: str = CAD_RUNTIME,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.builder = BuilderHandle(secrets, runtime, environment)
        self.branches: dict[str, Handle] = {}
        """Builders for programs that need more than the runtime has, by name."""
        self.failed_inspections = 0
        self.generation = 0
        """Changes whenever an inspector starts or ends, or an export fails."""
        self._events = Counter() if events is None else events
        self._inspectors: dict[str, Fork] = {}
        self._idle: Counter[str] = Counter()
        self._reused = ReusedProcess(self.builder, self._events)
        self._caller: str | None = None

    @contextlib.contextmanager
    def reusing(self, caller: str | None) -> Iterator[None]:
        """Within it, plain answers share a process with this caller's others. With None, none do."""
        if caller is None:
            self._reused.retire()
        self._caller = caller
        try:
            yield
        finally:
            self._caller = None

    def build(self, code: str, limits: Limits, branch: str | None = None, **options: Any) -> bytes:
        """Run `code` in a fresh fork and return the BREP of its part. Raises NotBuilt."""
        builder = self.branches[branch] if branch else self.builder
        return self._insist(lambda: self._build(builder, request_frame({"code": code, **options}), limits))

    def build_answer(self, code: str, limits: Limits, **options: Any) -> bytes:
        """As `build`, but in the reused process if the program is plain. Never for a reference."""
        if self._caller is not None:
            request = request_frame({"code": code, **options})
            if reply := self._reused.attempt(request, self._caller, limits.exec_timeout, limits.mem_mb):
                try:
                    return _result(*reply)
                except NotBuilt as failure:
                    if failure.outcome in _DECIDED_BY_THE_PROGRAM:
                        raise
                except Garbled:
                    pass
                self._reused.retire()
        return self.build(code, limits, **options)

    def inspect(self, brep: bytes, limits: Limits, module: str, facts: TypeAdapter[T], **arguments: Any) -> T:
        """The facts that `module` finds in a BREP, in an inspector of its own. Raises NotBuilt."""

        def read(reply: bytes) -> T:
            return facts.validate_python(json.loads(reply, parse_float=_bounded, parse_constant=_bounded))

        return self._insist(lambda: self._inspect(request_frame(arguments, brep), limits, module, read))

    def transform(self, data: bytes, limits: Limits, module: str, **arguments: Any) -> bytes:
        """Like `inspect`, for bytes that only another inspector will read."""
        return self._insist(lambda: self._inspect(request_frame(arguments, data), limits, module, bytes))

    def end_inspectors(self) -> None:
        """To free their memory. Each starts again when it is needed."""
        while self._inspectors:
            self.generation += 1
            self._inspectors.popitem()[1].close()

    def close(self) -> None:
        while self._inspectors:
            self._inspectors.popitem()[1].abandon()
        self._reused.abandon()
        self.builder.close()

    def _insist(self, attempt: Callable[[], T]) -> T:
        for _ in range(_ATTEMPTS):
            try:
                return attempt()
            except _Doubtful as doubt:
                final = doubt.final
                self._events["reruns"] += 1
                log.info("running again in a fresh fork", extra={"cause": type(final).__name__})
        raise final

    def _build(self, builder: Handle, request: bytes, limits: Limits) -> bytes:
        policy = {"mem_mb": limits.mem_mb, "cpu_seconds": limits.exec_timeout, "may_write": True}
        program = Fork(builder, {"role": "program", "arguments": {}, "policy": policy})
        try:
            try:
                return self._run(program, builder.scratch, request, limits)
            finally:
                program.close()
                scratch.empty(builder.scratch)
        except NotBuilt as failure:
            if shutil.disk_usage(builder.scratch).free < 1 << 20:
                raise Fault("the scratch space is full") from failure
            # A neighbour may have filled the disk for a moment.
            if failure.cause == "disk_full":
                raise _Doubtful(failure) from failure
            if failure.outcome == "unmeasurable":  # the export is our code, as an inspector is
                self.failed_inspections += 1
                self.generation += 1
            raise

    def _run(self, program: Fork, folder: Path, request: bytes, limits: Limits) -> bytes:
        def keep_quota() -> None:
            if program.meter.bytes_written() > scratch.MAX_BYTES or scratch.over_quota(folder):
                quota = f"{scratch.MAX_BYTES >> 20} MiB or {scratch.MAX_ENTRIES} files"
                raise NotBuilt("too_large", f"the program wrote more than {quota}")

        out_of_time = NotBuilt(
            "timeout",
            f"the program ran for more than {limits.exec_timeout:g} s (exec_timeout sets the limit)",
        )
        try:
            reply = program.exchange(request, limits.exec_timeout, keep_quota)
            keep_quota()
            return _result(*reply)
        except OutOfTime:
            raise out_of_time from None
        except Garbled:
            raise NotBuilt("crashed", "the program wrote over its own result") from None
        except Exited as exited:
            if exited.code == -signal.SIGXCPU:
                raise out_of_time from None
            raise _blame(exited, NotBuilt("crashed", f"the program {_ending(exited)}")) from None

    def _inspect(self, request: bytes, limits: Limits, module: str, read: Callable[[bytes], T]) -> T:
        inspector = self._inspector(module, limits)
        try:
            return _ask(inspector, request, limits, read)
        except (NotBuilt, _Doubtful) as failure:
            self.failed_inspections += 1
            if isinstance(failure, NotBuilt) and failure.outcome == "no_solid":
                raise
            self._retire(module)
            # An earlier part may have left it in a bad way, so only a fresh inspector's failure counts.
            if isinstance(failure, NotBuilt) and inspector.requests > 1:
                raise _Doubtful(failure) from failure
            raise
        except OutOfTime:
            self.failed_inspections += 1
            self._retire(module)
            detail = f"measuring the part took more than {limits.measure_timeout:g} s"
            raise NotBuilt("unmeasurable", f"{detail} (measure_timeout sets the limit)") from None

    def _inspector(self, module: str, limits: Limits) -> Fork:
        policy = {"mem_mb": limits.mem_mb, "cpu_seconds": None, "may_write": False}
        order = {"role": "inspector", "arguments": {"module": module}, "policy": policy}
        self._retire_swollen(but=module)
        current = self._inspectors.get(module)
        if current and (current.order != order or current.requests >= _INSPECTIONS_PER_FORK):
            self._retire(module)
        if module not in self._inspectors:
            self.generation += 1
            self._inspectors[module] = Fork(self.builder, order)
        return self._inspectors[module]

    def _retire_swollen(self, but: str) -> None:
        self._idle.update(list(self._inspectors))
        self._idle[but] = 0
        for module, inspector in list(self._inspectors.items()):
            if self._idle[module] == _IDLE_INSPECTIONS and inspector.grown_bytes() > _SWOLLEN_BYTES:
                self._retire(module)

    def _retire(self, module: str) -> None:
        self._events["inspector_restarts"] += 1
        self.generation += 1
        self._inspectors.pop(module).close()


def _ask(inspector: Fork, request: bytes, limits: Limits, read: Callable[[bytes], T]) -> T:
    try:
        return read(_result(*inspector.exchange(request, limits.measure_timeout)))
    except (Garbled, ValueError, RecursionError):
        raise NotBuilt("unmeasurable", "the part's measurements are not finite numbers") from None
    except Exited as exited:
        crash = NotBuilt("unmeasurable", f"the part cannot be measured: the inspector {_ending(exited)}")
        raise _blame(exited, crash) from None


def _result(tag: int, payload: bytes) -> bytes:
    if tag == Tag.RESULT:
        return payload
    try:
        # Through the standard parser, which unlike pydantic's takes a lone surrogate.
        failure = NotBuilt(*_FAILURE.validate_python(json.loads(payload[: 1 << 14])))
    except (ValueError, RecursionError):
        raise Garbled from None
    raise failure


def _blame(exited: Exited, crash: NotBuilt) -> Exception:
    """A jailed process cannot send SIGKILL. It can only draw one, by making the machine run out of memory."""
    if exited.code != -signal.SIGKILL:
        return crash
    if exited.growth > _GREEDY_BYTES:
        return _Doubtful(NotBuilt("out_of_memory", "the system kept ending it for the memory that it took"))
    return _Doubtful(Fault("jailed processes keep being killed from outside"))


def _ending(exited: Exited) -> str:
    if exited.code >= 0:
        return "exited before it gave a result"
    return f"crashed ({signal.strsignal(-exited.code)})"


def _bounded(text: str) -> float:
    if not abs(number := float(text)) < _LARGEST_FACT:
        raise ValueError(text)
    return number
