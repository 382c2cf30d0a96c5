"""From the exception that ended a program to its outcome, its cause and a line that explains it."""

import errno
import re
import traceback

from gaugeblock_workers.kernel.errors import is_kernel_error, is_out_of_memory
from gaugeblock_workers.sandbox.faults import NotBuilt

FILENAME = "<answer>"
_FAILED_OPERATION = re.compile(r"BRep_API|Null TopoDS_Shape")
# Python refuses a call with the wrong arguments before any frame of CadQuery's exists.
_WRONG_CALL = re.compile(
    r"(?:Workplane|Sketch|Assembly|Shape|Solid|Compound|Face|Wire|Edge|Vertex|Vector|Location|Plane)"
    r"\.\w+\(\) "
)


def explain(error: BaseException) -> NotBuilt:
    line, function, in_library = _where(error)
    callee = f", in CadQuery's {function}" if function else ", in a library" * in_library
    detail = f"{f'line {line}{callee}: ' if line else ''}{type(error).__name__}: {error}".removesuffix(": ")
    if is_out_of_memory(error):
        return NotBuilt("out_of_memory", f"{detail[:200]} (mem_mb sets the limit)")
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return NotBuilt("too_large", detail)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return NotBuilt("runtime_error", detail, "disk_full")
    if is_kernel_error(error) or _FAILED_OPERATION.search(str(error)):
        return NotBuilt("runtime_error", detail, "kernel")
    if (line and function) or _misuses_cadquery(error):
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


def _misuses_cadquery(error: BaseException) -> bool:
    if isinstance(error, ImportError):
        return str(error.name).startswith("cadquery")
    if isinstance(error, AttributeError):
        home = getattr(error.obj, "__module__", None) or getattr(error.obj, "__name__", None)
        return str(home).startswith("cadquery")
    return isinstance(error, TypeError) and bool(_WRONG_CALL.match(str(error)))
