"""The slot's handles on its builder and on the builder's forks."""

import contextlib
import json
import os
import select
import site
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, Any

from gaugeblock_workers.sandbox import scratch
from gaugeblock_workers.sandbox.channel import (
    CAD_RUNTIME,
    HEADER,
    MAX_CONTROL_BYTES,
    MAX_INSPECTION_BYTES,
    MAX_REPLY_BYTES,
    Tag,
)
from gaugeblock_workers.sandbox.faults import Fault
from gaugeblock_workers.sandbox.meter import Meter

_START_SECONDS, _ANSWER_SECONDS, _TICK_SECONDS = 300.0, 30.0, 0.02
# They say where code is or which instructions it may use, and hold no secrets.
_INHERITED_VARIABLES = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")


class Exited(Exception):
    def __init__(self, code: int, growth: int) -> None:
        """`code` is negative for a signal. `growth` is the peak of memory above the builder's, in bytes."""
        self.code = code
        self.growth = growth


class OutOfTime(Exception):
    pass


class Garbled(Exception):
    pass


class Handle:
    """The slot's end of a builder's socket, and the folder that the builder's programs work in."""

    def __init__(self, control: socket.socket, complaints: IO[bytes]) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="gaugeblock-")).resolve()
        self._control, self._complaints = control, complaints

    def greeting(self) -> dict[str, Any]:
        """Wait until the builder is warm."""
        self._control.settimeout(_START_SECONDS)
        greeting: dict[str, Any] = self.ask(None)
        self._control.settimeout(_ANSWER_SECONDS)
        return greeting

    def ask(self, order: dict[str, Any] | None, *descriptors: int) -> Any:
        try:
            if order:
                socket.send_fds(self._control, [json.dumps(order).encode()], descriptors)
            return json.loads(self._control.recv(MAX_CONTROL_BYTES))
        except (OSError, ValueError) as error:
            self._complaints.seek(0)
            last_words = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Fault(f"the builder stopped: {last_words or 'it was killed or hung'}") from error

    def close(self) -> None:
        self._control.close()
        scratch.remove(self.scratch)


class BuilderHandle(Handle):
    """Starts a builder by exec, so that it inherits none of this process's memory or environment."""

    def __init__(
        self,
        secrets: Iterable[Path],
        runtime: str = CAD_RUNTIME,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        super().__init__(ours, tempfile.TemporaryFile())  # noqa: SIM115
        self._branches: list[Handle] = []
        command = [sys.executable, "-P", "-m", "gaugeblock_workers.sandbox.builder", str(theirs.fileno())]
        with theirs:
            self._process = subprocess.Popen(
                [*command, runtime, *map(str, secrets)],
                cwd=self.scratch,
                env={**(environment or {}), **_clean_environment(self.scratch)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._complaints,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def branch(self, runtime: str) -> Handle:
        """Have it fork a builder that also loads `runtime`. That one ends when this one does."""
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._branches.append(branch := Handle(ours, self._complaints))
        with theirs:
            self.ask({"branch": runtime, "folder": str(branch.scratch)}, theirs.fileno())
        return branch

    def kill(self) -> None:
        """Safe from any thread. The builder's forks die with it."""
        self._process.kill()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        # Given a moment, the builder reaps its forks, so that none is left even as a zombie.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.kill()
        self._process.wait()
        for branch in self._branches:
            branch.close()
        self._complaints.close()
        super().close()


class Fork:
    """A jailed child of the builder. It talks straight to the slot."""

    def __init__(self, builder: Handle, order: dict[str, Any]) -> None:
        self.order = order
        self.requests = 0
        self._most_bytes = MAX_INSPECTION_BYTES if order["role"] == "inspector" else MAX_REPLY_BYTES
        self._builder = builder
        self._reaped = False
        self._first_heap_bytes = 0
        with contextlib.ExitStack() as resources:
            self._socket, theirs = socket.socketpair()
            resources.enter_context(self._socket)
            with theirs:
                self._pid: int = builder.ask({"fork": order}, theirs.fileno())
            self.meter = resources.enter_context(contextlib.closing(Meter(self._pid)))
            self._resources = resources.pop_all()
        self._socket.setblocking(False)

    def exchange(
        self, request: bytes, seconds: float, watch: Callable[[], None] = lambda: None
    ) -> tuple[int, bytes]:
        """Send a frame and return the reply's tag and payload. `watch` is called while waiting."""
        if self.requests == 0:
            self._await_jailed()
            self._first_heap_bytes = self.meter.heap_bytes()
        self.requests += 1
        return self._transfer(request, seconds, watch)

    def grown_bytes(self) -> int:
        return self.meter.heap_bytes() - self._first_heap_bytes

    def close(self) -> None:
        with self._resources:
            if not self._reaped:
                self._reaped = True
                self._builder.ask({"kill": self._pid})

    def abandon(self) -> None:
        """Let go without a word to the builder, which is being closed."""
        self._resources.close()

    def _await_jailed(self) -> None:
        try:
            tag, payload = self._transfer(b"", _ANSWER_SECONDS, lambda: None)
        except (Exited, OutOfTime, Garbled) as error:
            raise Fault(f"a fork did not reach its jail: {type(error).__name__}") from error
        if tag != Tag.JAILED:
            raise Fault(f"a fork could not enter its jail: {payload.decode(errors='replace')}")

    def _transfer(self, request: bytes, seconds: float, watch: Callable[[], None]) -> tuple[int, bytes]:
        self.meter.restart()
        unsent, received = memoryview(request), bytearray()
        poller = select.poll()
        while (reply := _whole_frame(received, self._most_bytes)) is None:
            if self.meter.seconds() > seconds:
                raise OutOfTime
            poller.register(self._socket, select.POLLIN | (select.POLLOUT if unsent else 0))
            if not poller.poll(_TICK_SECONDS * 1000):
                watch()
                continue
            try:
                if unsent:
                    unsent = unsent[self._socket.send(unsent, socket.MSG_NOSIGNAL) :]
                if not (chunk := self._socket.recv(1 << 18)):
                    raise ConnectionResetError
                if received:  # or a trickle of bytes would keep the watch from ever running
                    watch()
                received += chunk
            except BlockingIOError:
                continue
            except ConnectionError:
                # It may only have closed its end, and still be running.
                self._raise_if_exited()
                time.sleep(_TICK_SECONDS / 4)
                watch()
        return reply

    def _raise_if_exited(self) -> None:
        if ending := self._builder.ask({"poll": self._pid}):
            self._reaped = True
            raise Exited(**ending)


def _whole_frame(received: bytearray, most_bytes: int) -> tuple[int, bytes] | None:
    if len(received) < HEADER.size:
        return None
    tag, length = HEADER.unpack_from(received)
    if tag not in list(Tag) or length > most_bytes:
        raise Garbled
    end = HEADER.size + length
    return (tag, bytes(received[HEADER.size : end])) if len(received) >= end else None


def _clean_environment(folder: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VTK_SMP_MAX_THREADS"), "1"),
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
    }
