"""Starting a process as an ordinary user, from tests that run as root."""

import ctypes
import os
import stat
import sys
from pathlib import Path

from tests.support.samples import ROOT

NOBODY = 65534
_CLONE_NEWNS, _MS_BIND, _MS_REC, _MS_PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000
_libc = ctypes.CDLL(None, use_errno=True)


def become_nobody():
    """For `preexec_fn`. Python or the checkout may lie in root's home, so in a mount namespace of this
    process's own, each closed folder above them gives way to an open one that holds only them."""
    needed = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT)})
    if any(map(_closed_above, needed)):
        _check(_libc.unshare(_CLONE_NEWNS))
        _mount("none", "/", "", _MS_REC | _MS_PRIVATE)
        for path, handle in [(path, os.open(path, os.O_PATH)) for path in needed]:
            if closed := _closed_above(path):
                _mount("tmpfs", closed, "tmpfs", 0)
            if not path.exists():
                path.mkdir(parents=True)
                _mount(f"/proc/self/fd/{handle}", path, "", _MS_BIND)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def _closed_above(path):
    return next(
        (up for up in reversed(path.parents) if up.exists() and not up.stat().st_mode & stat.S_IXOTH), None
    )


def _mount(source, target, kind, flags):
    _check(_libc.mount(source.encode(), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), None))


def _check(status):
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
