"""The warm process that every program and inspector is forked from.

It only forks and reaps. No spec, program or BREP passes through it, for its heap is every later fork's too.
"""

import importlib
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, NoReturn

from gaugeblock_workers.sandbox import priority, scratch
from gaugeblock_workers.sandbox.channel import CAD_RUNTIME, MAX_CONTROL_BYTES, Channel, Tag, frame
from gaugeblock_workers.sandbox.policy import Policy, die_with, take_name
from gaugeblock_workers.signals import on_stop


class Builder:
    def __init__(
        self, control: socket.socket, folder: Path, secrets: list[Path], runtime: str = CAD_RUNTIME
    ) -> None:
        """`runtime` is the module that is kept warm. It has `VERSIONS`, `ROLES` and `freeze`."""
        self._control = control
        self._secrets = secrets
        self._children: set[int] = set()
        self._branch_folders: list[Path] = []
        self._runtime = importlib.import_module(runtime)
        self._policy = Policy(folder, secrets)
        scratch.empty(folder)
        self._runtime.freeze()

    def serve(self) -> None:
        """Obey the slot until it hangs up or dies."""
        try:
            self._reply(
                {
                    "versions": self._runtime.VERSIONS,
                    "missing": self._policy.missing,
                    "roles": list(self._runtime.ROLES),
                }
            )
            while True:
                message, descriptors, _, _ = socket.recv_fds(self._control, MAX_CONTROL_BYTES, 1)
                if not message:
                    return
                match json.loads(message):
                    case {"fork": plan}:
                        self._reply(self._fork(plan, descriptors[0]))
                    case {"branch": runtime, "folder": folder}:
                        self._reply(self._branch(runtime, Path(folder), descriptors[0]))
                    case {"nice": nice}:
                        priority.give_way(nice)
                        self._reply(None)
                    case {"poll": pid}:
                        self._reply(self._reap(pid, os.WNOHANG))
                    case {"kill": pid}:
                        self._reply(self._kill(pid))
        except ConnectionError:
            return
        finally:
            for pid in list(self._children):
                self._kill(pid)
            for folder in self._branch_folders:
                scratch.remove(folder)

    def _reply(self, message: object) -> None:
        self._control.send(json.dumps(message).encode())

    def _fork(self, plan: dict[str, Any], descriptor: int) -> int:
        builder = os.getpid()
        if (pid := os.fork()) == 0:
            self._become(plan, descriptor, builder)
        os.close(descriptor)
        self._children.add(pid)
        return pid

    def _branch(self, runtime: str, folder: Path, descriptor: int) -> int:
        """A second builder, which shares this one's memory. What it loads never slows this one's forks."""
        builder = os.getpid()
        if (pid := os.fork()) == 0:
            try:
                die_with(builder)
                take_name("branch")
                self._control.close()
                os.chdir(folder)
                os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
                control = socket.socket(fileno=descriptor)
                Builder(control, folder, self._secrets, runtime).serve()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        os.close(descriptor)
        self._children.add(pid)
        self._branch_folders.append(folder)
        return pid

    def _become(self, plan: dict[str, Any], descriptor: int, builder: int) -> NoReturn:
        channel = Channel(descriptor)
        leave = os._exit  # held here, out of a program's easy reach
        try:
            try:
                die_with(builder)
                take_name(plan["role"])
                os.dup2(1, 2)
                run = self._runtime.ROLES[plan["role"]](**plan["arguments"])
                self._policy.enter(**plan["policy"], keep=descriptor)
            except Exception as error:
                channel.send(frame(Tag.FAILURE, repr(error).encode()))
            else:
                channel.send(frame(Tag.JAILED))
                run(channel)
        finally:
            leave(1)

    def _kill(self, pid: int) -> dict[str, int] | None:
        os.kill(pid, signal.SIGKILL)
        return self._reap(pid, 0)

    def _reap(self, pid: int, options: int) -> dict[str, int] | None:
        reaped, status, usage = os.wait4(pid, options)
        if not reaped:
            return None
        self._children.remove(pid)
        warm_bytes = int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGESIZE")
        return {"code": os.waitstatus_to_exitcode(status), "growth": usage.ru_maxrss * 1024 - warm_bytes}


def main() -> None:
    # A stop signal sent to the whole service must not end a program: that would look like its own crash.
    on_stop(signal.SIG_IGN)
    folder, (descriptor, runtime, *secrets) = Path.cwd(), sys.argv[1:]
    try:
        Builder(socket.socket(fileno=int(descriptor)), folder, list(map(Path, secrets)), runtime).serve()
    finally:
        scratch.remove(folder)
    os._exit(0)


if __name__ == "__main__":
    main()
