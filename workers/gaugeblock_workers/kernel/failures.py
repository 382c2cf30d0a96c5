"""From the exception that ended a program to its outcome, its cause and a line that explains it."""

import errno
import re
import sys
import traceback

from gaugeblock_workers.kernel.errors import is_kernel_error, is_out_of_memory
from gaugeblock_workers.sandbox.faults import NotBuilt

FILENAME = "<answer>"
_FAILED_OPERATION = re.compile(r"BRep_API|Null TopoDS_Shape")
_WRONG_CALL = re.compile(
    r"(?:Workplane|Sketch|Assembly|Shape|Solid|Compound|Face|Wire|Edge|Vertex|Vector|Location|Plane)"
    r"\.\w+\(\) "
)


def explain(error: BaseException) -> NotBuilt:
    line, function, in_library = _where(error)
    callee = f", in CadQuery's {function}" if function else ", in a library" * in_library
    if called := _called_in_build123d(error):
        callee = f", in build123d's {called}"
    said = f"{type(error).__name__}: {_words(error)}".removesuffix(": ")
    detail = f"line {line}{callee}: {said}" if line else said
    if is_out_of_memory(error):
        return NotBuilt("out_of_memory", f"{detail[:200]} (mem_mb sets the limit)")
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return NotBuilt("too_large", detail)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return NotBuilt("runtime_error", detail, "disk_full")
    if is_kernel_error(error) or _FAILED_OPERATION.search(str(error)):
        return NotBuilt("runtime_error", detail, "kernel")
    if called or _misuses(error, "build123d"):
        return NotBuilt("runtime_error", detail, "kernel" if _from_the_kernel(error) else "build123d")
    if (line and function) or _misuses(error, "cadquery"):
        return NotBuilt("runtime_error", detail, "cadquery")
    return NotBuilt("runtime_error", detail, "python" if line and not in_library else None)


def _where(error: BaseException) -> tuple[int | None, str, bool]:
    """The answer's innermost line, the CadQuery function that it had called, and whether it called any."""
    line, function, in_library = None, "", False
    for called, number in traceback.walk_tb(error.__traceback__):
        in_library = called.f_code.co_filename != FILENAME
        if not in_library:
            line, function = number, ""
        elif str(called.f_globals.get("__name__")).startswith("cadquery."):
            function = called.f_code.co_name
    return line, function, in_library


def _called_in_build123d(error: BaseException) -> str:
    """The first function or class of build123d's that the answer's innermost line reached."""
    name = ""
    for called, _ in traceback.walk_tb(error.__traceback__):
        if called.f_code.co_filename == FILENAME:
            name = ""
        elif not name and str(called.f_globals.get("__name__")).startswith("build123d."):
            # Its metaclass stands between a program and every object that the program makes.
            made = called.f_locals.get("cls") if called.f_code.co_name == "__call__" else None
            name = getattr(made, "__name__", called.f_code.co_qualname)
    return name


def _words(error: BaseException) -> str:
    """A library that is barred is reported as a missing one is."""
    library = str(error.name).partition(".")[0] if isinstance(error, ModuleNotFoundError) else ""
    return f"No module named {library!r}" if _is_barred(library) else str(error)


def _is_barred(module: str) -> bool:
    return sys.modules.get(module, sys) is None


def _from_the_kernel(error: BaseException) -> bool:
    """build123d rewords the kernel's failures."""
    return bool((first := error.__cause__ or error.__context__) and is_kernel_error(first))


def _misuses(error: BaseException, library: str) -> bool:
    if _is_barred(library):
        return False
    if isinstance(error, ImportError):
        return str(error.name).startswith(library)
    if isinstance(error, AttributeError):
        home = getattr(error.obj, "__module__", None) or getattr(error.obj, "__name__", None)
        return str(home).startswith(library)
    return isinstance(error, TypeError) and _is_wrong_call(str(error), library)


def _is_wrong_call(complaint: str, library: str) -> bool:
    """Python refuses a call with the wrong arguments before any frame of the library's exists."""
    if library == "cadquery":
        return bool(_WRONG_CALL.match(complaint))
    called = re.match(r"(\w+)(?:\.(\w+))?\(\) ", complaint)
    owner = getattr(sys.modules.get(library), called[1], None) if called else None
    return called is not None and owner is not None and hasattr(owner, called[2] or "__name__")
