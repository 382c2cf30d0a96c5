"""Everything that a jailed process may do. Built once in the builder, and entered by each fork."""

import ctypes
import errno
import fcntl
import importlib.util
import math
import mmap
import os
import resource
import signal
import site
import sys
import sysconfig
import termios
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import landlockpy
from landlockpy import AccessFS

MAX_FILE_BYTES = 16 << 20
MAX_OPEN_FILES = 64

SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/fontconfig", "/etc/fonts"),
    *("/var/cache/fontconfig", "/usr/share/zoneinfo", "/etc/localtime", "/dev/urandom", "/dev/zero"),
)
SCRATCH_ACCESS = (
    AccessFS.READ_FILE
    | AccessFS.READ_DIR
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)

# Absent on purpose: sockets, exec, clone, kill, ptrace, io_uring; chmod, chown, utime and xattrs, which
# Landlock does not govern; POSIX timers, which can send SIGKILL and so pass for an outage; and sched_yield,
# which turns a loop's own time into time spent waiting for a core.
SYSCALLS = (
    *("read", "readv", "pread64", "write", "writev", "pwrite64", "sendfile", "lseek", "close"),
    *("dup", "dup2", "dup3", "fsync", "fdatasync", "ftruncate", "umask"),
    *("stat", "lstat", "fstat", "newfstatat", "statx", "statfs", "fstatfs", "getdents64"),
    *("access", "faccessat", "faccessat2", "readlink", "readlinkat", "getcwd", "chdir", "fchdir"),
    *("mkdir", "mkdirat", "rmdir", "unlink", "unlinkat", "rename", "renameat", "renameat2"),
    *("brk", "munmap", "mremap", "mprotect", "madvise", "futex"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("alarm", "setitimer", "getitimer", "pause", "poll", "ppoll", "select", "pselect6"),
    *("clock_gettime", "clock_getres", "clock_nanosleep", "nanosleep", "gettimeofday", "time", "times"),
    *("getpid", "getppid", "gettid", "getuid", "geteuid", "getgid", "getegid", "capget"),
    *("getrusage", "getrlimit", "getrandom", "getcpu", "sched_getaffinity", "sysinfo", "uname"),
    *("exit", "exit_group"),
)
# Not F_SETOWN, which signals other processes, nor the locks, which they would wait for.
FCNTL_COMMANDS = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
IOCTL_REQUESTS = (termios.FIOCLEX, termios.FIONCLEX)

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _PR_GET_NO_NEW_PRIVS = 1, 22, 38, 39
_PR_SET_NAME, _SECCOMP_MODE_FILTER = 15, 2
_CAPABILITY_VERSION_3 = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)

LayerT = TypeVar("LayerT")


class Policy:
    def __init__(self, scratch: Path, secrets: Iterable[Path]) -> None:
        """A layer that this machine lacks is noted in `missing`. The self-test decides whether to go on."""
        self.missing: dict[str, str] = {}
        readable = list(_readable(secrets))
        self._reader = self._layer("landlock", lambda: _ruleset(readable, scratch=None))
        self._writer = self._layer("landlock", lambda: _ruleset(readable, scratch))
        self._filter = self._layer("seccomp", _compile_filter)

    def enter(self, *, mem_mb: int, cpu_seconds: float | None, may_write: bool, keep: int) -> None:
        """Jail this process for good, leaving it no descriptor but the standard three and `keep`."""
        _volunteer_for_the_oom_killer()
        _limit(mem_mb, cpu_seconds)
        _check(_libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()))
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        if ruleset := self._writer if may_write else self._reader:
            ruleset.restrict()
        os.closerange(3, keep)
        os.closerange(keep + 1, 1024)
        if self._filter:
            _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._filter))

    def _layer(self, name: str, build: Callable[[], LayerT]) -> LayerT | None:
        try:
            return build()
        except (OSError, RuntimeError, landlockpy.LandlockError) as error:
            self.missing[name] = str(error)
            return None


def die_with(parent: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def take_name(name: str) -> None:
    """As `ps` and `top` show it."""
    _check(_libc.prctl(_PR_SET_NAME, name.encode(), 0, 0, 0))


def _limit(mem_mb: int, cpu_seconds: float | None) -> None:
    warm_bytes = int(Path("/proc/self/statm").read_bytes().split()[0]) * mmap.PAGESIZE
    for name, value in (
        (resource.RLIMIT_AS, warm_bytes + (mem_mb << 20)),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(name, (value, value))
    if cpu_seconds is not None:
        # Only a backstop: the slot keeps the real budget.
        seconds = math.ceil(cpu_seconds) + 1
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))


def _volunteer_for_the_oom_killer() -> None:
    if os.access(score := Path("/proc/self/oom_score_adj"), os.W_OK):
        score.write_bytes(b"1000")


def _readable(secrets: Iterable[Path]) -> Iterator[tuple[Path, AccessFS]]:
    """The Python install, system libraries and fonts, less the secrets and every copy of this project."""
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    for name in ("cadquery", "OCP", "numpy"):
        if (spec := importlib.util.find_spec(name)) and spec.submodule_search_locations:
            packages.extend(spec.submodule_search_locations)
    libraries = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib"]
    # Under `sudo -u`, HOME may be another user's, which this one may not even look into.
    roots = {
        Path(path).resolve() for path in (*packages, *libraries, *SYSTEM_PATHS) if os.access(path, os.R_OK)
    }
    hidden = {secret.resolve() for secret in secrets} - roots
    for root in roots:
        for pattern in ("*gaugeblock*", "*-packages/*gaugeblock*", "python*/*-packages/*gaugeblock*", ".env"):
            hidden.update(root.glob(pattern))
    for root in roots:
        yield from _around(root, hidden)


def _around(path: Path, hidden: set[Path]) -> Iterator[tuple[Path, AccessFS]]:
    """Landlock can only allow, so a folder that holds something hidden is allowed child by child."""
    if path in hidden or path.is_symlink() or not os.access(path, os.R_OK):
        return
    if not path.is_dir():
        yield path, AccessFS.READ_FILE
    elif any(path in secret.parents for secret in hidden):
        yield path, AccessFS.READ_DIR
        for child in path.iterdir():
            yield from _around(child, hidden)
    else:
        yield path, AccessFS.READ_FILE | AccessFS.READ_DIR


def _ruleset(readable: Iterable[tuple[Path, AccessFS]], scratch: Path | None) -> landlockpy.Ruleset:
    if (abi := landlockpy.abi_version()) < 1:
        raise OSError("this kernel has no Landlock, or has it turned off")
    ruleset = landlockpy.Ruleset(
        handled_fs=landlockpy.fs_for_abi(abi),
        handled_net=landlockpy.net_for_abi(abi),
        scoped=landlockpy.scope_for_abi(abi),
        best_effort=False,
    )
    for path, access in readable:
        ruleset.allow_path(path, access)
    ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
    if scratch:
        ruleset.allow_path(scratch, SCRATCH_ACCESS)
    return ruleset


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _compile_filter() -> _FilterProgram:
    import pyseccomp  # here, since it raises on import where libseccomp is missing
    from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

    # EPERM rather than death, since honest libraries try `socket` and `mbind` and carry on without.
    allowed = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in SYSCALLS:
        allowed.add_rule(ALLOW, name)
    for command in FCNTL_COMMANDS:
        allowed.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in IOCTL_REQUESTS:
        allowed.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
        allowed.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allowed.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # A shared mapping would write to files without being counted against the scratch quota.
    allowed.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0))
    allowed.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    allowed.add_rule(ALLOW, "prctl", Arg(0, EQ, _PR_GET_NO_NEW_PRIVS))

    # Conda's Pythons have no os.memfd_create.
    if (descriptor := _libc.memfd_create(b"filter", 0)) < 0:
        _check(descriptor)
    with os.fdopen(descriptor, "w+b") as compiled:
        allowed.export_bpf(compiled)
        compiled.seek(0)
        instructions = compiled.read()
    # A kernel that can filter answers an empty filter with EFAULT.
    if _libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, 0, 0, 0) and ctypes.get_errno() != errno.EFAULT:
        raise OSError("this kernel has no seccomp filters, or they are not allowed here")
    return _FilterProgram(len(instructions) // 8, instructions)


def _prctl(option: int, first: int, second: int = 0) -> None:
    _check(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))


def _check(status: Any) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
