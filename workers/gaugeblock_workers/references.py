"""Preparing a reference once for all the answers to it."""

import textwrap
from collections import Counter
from collections.abc import Callable, Hashable

from cachetools import LRUCache

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.languages import Language
from gaugeblock.limits import KIB, MIB
from gaugeblock.references import Reference
from gaugeblock.replies import extract_code
from gaugeblock.results import Result
from gaugeblock.text import printable
from gaugeblock_workers.libraries import build_reference
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

_KEPT_BYTES = 32 * MIB


class PreparedReferences:
    """Keeps what each recent reference was prepared into, or the reason that it could not be."""

    def __init__(self, events: Counter[str]) -> None:
        self._events = events
        self._kept = LRUCache[Hashable, bytes | str](_KEPT_BYTES, lambda kept: len(kept) + KIB)

    def get(self, key: Hashable, prepare: Callable[[], bytes]) -> bytes | str:
        if key not in self._kept:
            try:
                self._kept[key] = prepare()
            except NotBuilt as failure:
                self._kept[key] = failure.detail
            self._events["references"] += 1
        return self._kept[key]


def geometry_of(
    reference: Reference, variable: str | None, limits: Limits, jail: Jail, language: Language | None = None
) -> bytes:
    """A file's content, or the BREP that a program makes. Raises NotBuilt."""
    if reference.code is None:
        return reference.content()

    def build(code: str) -> bytes:
        return build_reference(code, variable, language, limits, jail)

    try:
        return build(program := textwrap.dedent(reference.code.removeprefix("\ufeff")))
    except NotBuilt as failure:
        # Only what is not Python is read as a reply, since a program may hold a fence or a tag of its own.
        if failure.outcome != "syntax_error" or _quotes_a_fence(program):
            raise
        if (extracted := extract_code(program).code) in ("", program):
            raise
    return build(extracted)


def _quotes_a_fence(program: str) -> bool:
    before, fence, _ = program.partition("```")
    return bool(fence) and ('"""' in before or "'''" in before)


def bad_reference(kind: str, why: str, field: str = "reference") -> Result:
    return Result.refused({"kind": kind}, InvalidFields(FieldError(field, printable(why))))
