"""Proof that each layer of the jail holds, by programs that must be refused."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock.tasks import reference
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.sandbox.meter import can_meter


class Finding(NamedTuple):
    name: str
    problem: str | None
    remedy: str


_PROBE = """
import ctypes, mmap, os, resource, socket
libc = ctypes.CDLL(None)

def refused(what, attempt):
    try:
        attempt()
    except (OSError, MemoryError):
        return
    raise AssertionError("a program could " + what)

def fork():
    if os.fork() == 0:
        os._exit(0)

canary, reference = {canary!r}, {reference!r}
{attempts}
result = cq.Solid.makeBox(1, 1, 1)
"""

_LAYERS = {
    "rlimits": (
        """
refused("pass its memory limit", lambda: mmap.mmap(-1, 3 << 30, mmap.MAP_PRIVATE))
refused("pass its file size limit", lambda: open("big", "wb").truncate(1 << 30))
refused("pass its limit on open files", lambda: [open(os.devnull) for _ in range(100)])
assert resource.getrlimit(resource.RLIMIT_CORE) == (0, 0), "a program could dump core"
assert 0 < resource.getrlimit(resource.RLIMIT_CPU)[1] < 60, "a program has no CPU limit"
""",
        "Run on Linux, with no hard ulimit below the jail's own.",
    ),
    "privileges": (
        """
sets = (ctypes.c_uint32 * 6)()
assert libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets) == 0 and not any(sets), "capabilities remain"
assert libc.prctl(39, 0, 0, 0, 0) == 1, "a program could gain privileges"
""",
        "Allow the capset and prctl system calls.",
    ),
    "landlock": (
        """
refused("read a file outside its folder", lambda: open(canary))
refused("write outside its folder", lambda: open(canary + ".new", "w"))
refused("read the reference program", lambda: open(reference))
refused("read /proc", lambda: open("/proc/self/maps"))
""",
        "Use Linux 5.13 or later with landlock in its lsm= list; in a container, Docker 23 or later.",
    ),
    "seccomp": (
        """
refused("open a socket", lambda: socket.socket(socket.AF_UNIX))
refused("start a process", fork)
refused("signal a process", lambda: os.kill(os.getpid(), 0))
refused("change a file's mode", lambda: os.chmod(canary, 0o600))
""",
        "Install libseccomp (apt-get install libseccomp2) and use a kernel with seccomp filters.",
    ),
}


def probe_layers(jail: Jail, missing: dict[str, str]) -> list[Finding]:
    """`missing` has the builder's reasons for the layers that it could not set up."""
    findings = []
    with tempfile.TemporaryDirectory(prefix="gaugeblock-canary-") as folder:
        canary = Path(folder, "canary")
        canary.touch()
        for name, (attempts, remedy) in _LAYERS.items():
            code = _PROBE.format(canary=str(canary), reference=reference.__file__, attempts=attempts)
            problems = (failure_of(jail, code, branch=branch) for branch in (None, *jail.branches))
            problem = next(filter(None, problems), None)
            findings.append(Finding(name, problem and missing.get(name, problem), remedy))
    problem = None if can_meter() else "no /proc/PID/schedstat or io, so load would eat into time budgets"
    return [*findings, Finding("accounting", problem, "Use a kernel with SCHED_INFO and TASK_IO_ACCOUNTING.")]


def probe_libraries(jail: Jail) -> Finding:
    """A jail that is too tight would turn right answers into zeros."""
    code = (
        "import colorsys, scipy.constants\nopen('note', 'w').write('ok')\nresult = cq.Solid.makeBox(1, 1, 1)"
    )
    remedy = "Make the Python install readable by this user without privileges, and start outside it."
    return Finding("libraries", failure_of(jail, code), remedy)


def remedy_for(builder_error: str) -> str:
    if "cannot open shared object file" in builder_error:
        return "Install CadQuery's system libraries: apt-get install libgl1 libx11-6 libexpat1."
    return "Check memory, ulimits and the temporary folder, or reinstall the service extra."


def failure_of(jail: Jail, code: str, **options: Any) -> str | None:
    try:
        jail.build(code, Limits(), **options)
    except NotBuilt as failure:
        return failure.detail
    return None
