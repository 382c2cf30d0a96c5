"""Using mimalloc in the builder and its forks, where it is installed. The kernel allocates a great deal."""

import ctypes
import ctypes.util
import os

_LIBRARY = "libmimalloc.so.2"


def environment() -> dict[str, str]:
    if os.environ.get("GAUGEBLOCK_ALLOCATOR") == "system" or ctypes.util.find_library("mimalloc") != _LIBRARY:
        return {}
    # No arena is reserved ahead, since the memory limit counts address space.
    return {"LD_PRELOAD": _LIBRARY, "MIMALLOC_ARENA_RESERVE": "0", "PYTHONMALLOC": "malloc"}


def in_use() -> bool:
    return hasattr(ctypes.CDLL(None), "mi_version")


def start_new_heap() -> None:
    """Forks then fill new pages, instead of copying an old page for every gap that they fill."""
    if in_use():
        mimalloc = ctypes.CDLL(None)
        mimalloc.mi_heap_new.restype = ctypes.c_void_p
        mimalloc.mi_heap_set_default(ctypes.c_void_p(mimalloc.mi_heap_new()))
