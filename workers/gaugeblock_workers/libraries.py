"""Which CAD library a program is written for, and building it where that library is warm."""

import re
from typing import Any

from gaugeblock.extraction.statements import words_of
from gaugeblock.languages import Language
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.sandbox.selftest import Finding, failure_of

BUILD123D = "build123d"
NO_EXTRA = "this service was installed without the build123d extra"

_RUNTIME = "gaugeblock_workers.kernel.build123d.runtime"
_IMPORT = re.compile(r"\b(?:from|import)[ \t]++(?:[\w. \t]{1,80}+,[ \t]*+){0,20}build123d\b")
_IMPORT_BY_CALL = re.compile(r"(?:import_module|__import__)\(\s{0,20}['\"]build123d\b")
_CADQUERY = re.compile(r"\b(?:cq|cadquery)\b")
_KNOWN = """
with BuildPart() as block:
    Box(8, 6, 2)
    Hole(1)
result = block.part - Pos(X=3) * Box(2, 9, 9)
assert abs(result.volume - 72 + 2 * math.pi) < 1e-6, "a known part has the wrong volume"
"""
_REMEDY = "Reinstall the service and build123d extras together, in a new virtual environment."


def start_build123d(jail: Jail) -> None:
    """It loads while the jail does other work."""
    jail.branches[BUILD123D] = jail.builder.branch(_RUNTIME)


def probe_build123d(jail: Jail) -> Finding:
    """Waits until it is warm."""
    jail.branches[BUILD123D].greeting()
    return Finding(
        BUILD123D, failure_of(jail, _KNOWN, branch=BUILD123D, dialects={"variable": None}), _REMEDY
    )


def imports_build123d(code: str) -> bool:
    """A comment or a string that only mentions it does not count."""
    return BUILD123D in code and bool(_IMPORT.search(words_of(code)) or _IMPORT_BY_CALL.search(code))


def build_answer(
    code: str, variable: str | None, named: Language | None, limits: Limits, jail: Jail
) -> bytes:
    """It may only use the language that is `named`, if one is. Raises NotBuilt."""
    dialects: dict[str, Any] = {"variable": variable}
    try:
        if BUILD123D in jail.branches and (named == BUILD123D if named else imports_build123d(code)):
            return jail.build(code, limits, BUILD123D, dialects={**dialects, "alone": bool(named)})
        return jail.build_answer(code, limits, dialects=dialects)
    except NotBuilt as failure:
        raise _with_reason(failure, named, jail) from None


def build_reference(
    code: str, variable: str | None, named: Language | None, limits: Limits, jail: Jail
) -> bytes:
    """It may be in either library, whichever is `named` for the answer. Raises NotBuilt."""
    wanted = imports_build123d(code) or (named == BUILD123D and not _CADQUERY.search(words_of(code)))
    branch = BUILD123D if wanted and BUILD123D in jail.branches else None
    try:
        return jail.build(code, limits, branch, dialects={"variable": variable, "insist": False})
    except NotBuilt as failure:
        raise _with_reason(failure, None, jail) from None


def _with_reason(failure: NotBuilt, named: Language | None, jail: Jail) -> NotBuilt:
    """Says why a library was not there."""
    lacks = failure.detail.endswith
    if named and lacks(("named 'build123d'", "named 'cadquery'", "name 'cq' is not defined")):
        reason = f"the answer must be in {named}"
    elif lacks("named 'build123d'") and BUILD123D not in jail.branches:
        reason = NO_EXTRA
    else:
        return failure
    return NotBuilt(failure.outcome, f"{failure.detail} ({reason})", failure.cause)
