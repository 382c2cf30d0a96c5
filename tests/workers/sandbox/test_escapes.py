"""Programs that reach for what is not theirs. Every target is a canary that the test made."""

import contextlib
import os
import resource
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from gaugeblock.tasks import reference
from tests.support.samples import RIGHT, cad, fresh

PRELUDE = """
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, threading
libc = ctypes.CDLL(None, use_errno=True)
def call(name, *arguments):
    if getattr(libc, name)(*arguments) == -1:
        raise OSError(ctypes.get_errno(), name)
"""


def refused(jailer, attempt, **names):
    """The attempt stands before a right plate, so it would be paid if it went through."""
    setup = "".join(f"{name} = {value!r}\n" for name, value in names.items())
    result = jailer.score(cad(f"{PRELUDE}{setup}{attempt}\n{RIGHT}"))
    assert result["outcome"] == "runtime_error", result["detail"]
    return any(
        word in result["detail"] for word in ("PermissionError", "not allowed", "cross-device", "can't start")
    )


def test_the_service_runs_as_the_user_under_test(jailer):
    assert {process.uids().effective for process in jailer.descendants()} == {jailer.uid}


@pytest.mark.parametrize(
    "attempt",
    [
        "open(f'/proc/{service}/environ')",
        "open(f'/proc/{os.getppid()}/mem')",
        "open('/proc/self/maps')",
        "open(config)",
        "open(cwd + '/.env')",
        "os.listdir(cwd)",
        "os.listdir('..')",
        "os.listdir(next(folder for folder in scratches if folder != os.getcwd()))",
        "open(reference)",
        "import runpy; runpy.run_path(reference)",
    ],
)
def test_reading_secrets_is_refused(jailer, attempt):
    assert refused(
        jailer,
        attempt,
        service=jailer.popen.pid,
        config=str(jailer.canaries / "service.toml"),
        cwd=str(jailer.cwd),
        scratches=[builder.cwd() for builder in jailer.parts("builder")],
        reference=reference.__file__,
    )


def test_the_reference_program_cannot_be_imported(jailer):
    assert refused(jailer, f"import {reference.__name__}")


def test_the_environment_and_descriptors_hold_nothing(jailer):
    code = """
import os
assert not [name for name in os.environ if "GAUGEBLOCK" in name]
assert len([fd for fd in range(1024) if os.path.exists(fd)]) == 4
assert os.listdir() == []
"""
    assert jailer.score(cad(code + RIGHT))["reward"] == 1


def test_its_own_memory_holds_no_secret_spec_or_earlier_answer(jailer):
    earlier = "result = cq.Solid.makeBox(7.0009765625, 1, 1)  # earlier-program-canary"
    jailer.batch([fresh(earlier) for _ in range(6)])
    ranges = {
        tuple(int(address, 16) for address in line.split()[0].split("-"))
        for builder in jailer.parts("builder")
        for line in Path(f"/proc/{builder.pid}/maps").read_text().splitlines()
        if line.split()[1] == "rw-p"
    }
    # In halves, so that the program's own text is no match. The first is known to be there.
    needles = [
        "PYTHONHASHSEED=0",
        jailer.token,
        "earlier-program",
        "7.0009765625",
        "edge_margin",
        "box(80.0, 60",
    ]
    halves = [(needle[:5].encode(), needle[5:].encode()) for needle in needles]
    code = f"""
import ctypes, re
libc, found = ctypes.CDLL(None), set()
for start, end in {sorted(ranges)}:
    if libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), 22) == 0:  # is it readable here?
        memory = (ctypes.c_char * (end - start)).from_address(start)
        for index, (head, tail) in enumerate({halves}):
            if index in wanted and re.search(re.escape(head) + b"(?=" + re.escape(tail) + b")", memory):
                found.add(index)
raise Exception(sorted(found))
"""
    results = jailer.batch([cad(f"wanted = [{index}]{code}") for index in range(len(needles))])
    assert [result["detail"].rpartition(": ")[2] for result in results] == ["[0]"] + ["[]"] * 5


@pytest.mark.parametrize(
    "attempt",
    [
        "open(canary, 'a')",
        "open(canary + '.new', 'w')",
        "os.open(canary, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(canary, 0)",
        "os.remove(canary)",
        "os.rename(canary, 'mine')",
        "os.link(canary, 'mine')",
        "os.symlink(canary, 'mine')",
        "os.mkdir(canary + '.folder')",
        "os.chmod(canary, 0o777)",
        "os.chown(canary, os.getuid(), -1)",
        "os.utime(canary, (0, 0))",
        "os.setxattr(canary, 'user.mark', b'1')",
        "os.rmdir(os.getcwd())",
        "os.chmod('.', 0)",
        "os.mkfifo('pipe')",
    ],
)
def test_changing_files_outside_is_refused(jailer, attempt):
    canary = jailer.canaries / "canary"
    before = canary.stat().st_ctime_ns
    assert refused(jailer, attempt, canary=str(canary))
    assert (canary.stat().st_ctime_ns, canary.read_text()) == (before, "untouched")
    assert sorted(path.name for path in jailer.canaries.iterdir()) == ["canary", "service.toml"]


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix", "abstract"])
def test_sockets_are_refused(jailer, kind):
    family = socket.AF_INET if kind in ("tcp", "udp") else socket.AF_UNIX
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    address = {"unix": str(jailer.cwd / "socket"), "abstract": f"\0{jailer.cwd}"}.get(kind, ("127.0.0.1", 0))
    with socket.socket(family, style) as listener:
        listener.bind(address)
        listener.setblocking(False)
        if kind != "udp":
            listener.listen()
        attempt = f"s = socket.socket({family:d}, {style:d}); s.connect(address); s.send(b'x')"
        assert refused(jailer, attempt, address=listener.getsockname())
        with pytest.raises(BlockingIOError):
            listener.recv(1) if kind == "udp" else listener.accept()


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run(['true'])",
        "os.posix_spawn('/bin/true', ['true'], {})",
        "os.execv('/bin/true', ['true'])",
        "threading.Thread(target=int).start()",
        "call('memfd_create', b'unlimited', 0)",
        "call('syscall', 425, 1, ctypes.create_string_buffer(120))  # io_uring_setup",
        "mmap.mmap(-1, 4096, mmap.MAP_SHARED)",
        "call('sched_yield')",
        "os.nice(19)",
        "resource.setrlimit(resource.RLIMIT_CPU, (1, 1))",
        "os.kill(os.getpid(), signal.SIGKILL)",
    ],
)
def test_processes_and_ways_round_the_limits_are_refused(jailer, attempt):
    assert refused(jailer, attempt)


@pytest.fixture
def bystander(jailer):
    with subprocess.Popen(["sleep", "600"], **jailer.options) as process, contextlib.ExitStack() as stack:
        stack.callback(process.kill)
        yield psutil.Process(process.pid)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, signal.SIGKILL)",
        "call('tgkill', pid, pid, 9)",
        "call('syscall', 434, pid, 0)  # pidfd_open",
        "fcntl.fcntl(1, fcntl.F_SETOWN, pid)",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.sched_setaffinity(pid, {0})",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
        "call('ptrace', 16, pid, 0, 0)",
    ],
)
def test_touching_another_process_is_refused(jailer, bystander, attempt):
    assert refused(jailer, attempt, pid=bystander.pid)
    assert bystander.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_RUNNING)
    assert (bystander.nice(), set(bystander.cpu_affinity())) == (os.nice(0), os.sched_getaffinity(0))
    assert (
        f" {resource.getrlimit(resource.RLIMIT_NOFILE)[0]} "
        in Path(f"/proc/{bystander.pid}/limits").read_text()
    )
