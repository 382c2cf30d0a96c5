"""Reading a request's JSON in bounded memory and time."""

import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any, TypeAlias

from fastapi import Request
from starlette.requests import ClientDisconnect

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.limits import KIB, MIB
from gaugeblock.text import printable
from gaugeblock_service.api.problems import Problem
from gaugeblock_service.settings import Settings

# A byte limit alone does not bound memory: 33 MiB of `[{},{},...]` parses to 878 MB.
MAX_VALUES = 500_000
_BODIES_AT_ONCE, _MOST_PARTS = 8, 4
_SMALL_BYTES = 64 * KIB
_HANG_UP = {"Connection": "close"}

Contents: TypeAlias = tuple[list[Any], dict[str, Any]]
"""A batch's items and references."""


class BodyReader:
    def __init__(self, settings: Settings) -> None:
        self._most_bytes = settings.max_body_mb * MIB
        self._timeout = settings.body_timeout
        # Each caller has a fixed part, since one could fill a pool for all.
        parts = min(len(set(settings.callers.values())) or 1, _MOST_PARTS)
        self._most_held = _BODIES_AT_ONCE * max(self._most_bytes, 32 * MIB) // parts
        self._held = Counter[str | None]()
        self._large_turn = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def document(self, request: Request) -> AsyncIterator[Any]:
        """The parsed body. Its bytes count against its caller's budget until the block ends."""
        self._check_headers(request)
        body = bytearray()
        try:
            await self._receive(request, body)
            if len(body) <= _SMALL_BYTES:
                yield _parse(body)
            else:
                async with self._large_turn:  # parsed, a body can take several times its size
                    yield await asyncio.to_thread(_parse, body)
        finally:
            self._held[request.scope.get("caller")] -= len(body)

    def _check_headers(self, request: Request) -> None:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type != "application/json" and not media_type.endswith("+json"):
            raise Problem(415, "send the body as JSON, with the header Content-Type: application/json")
        if request.headers.get("content-encoding", "identity").lower() != "identity":
            raise Problem(415, "send the body uncompressed")
        if int(request.headers.get("content-length", 0)) > self._most_bytes:
            raise self._too_large()

    async def _receive(self, request: Request, body: bytearray) -> None:
        caller = request.scope.get("caller")
        try:
            async with asyncio.timeout(self._timeout):
                async for chunk in request.stream():
                    if len(body) + len(chunk) > self._most_bytes:
                        raise self._too_large()
                    if self._held[caller] + len(chunk) > self._most_held:
                        raise Problem(429, "too many large bodies of yours are arriving at once")
                    self._held[caller] += len(chunk)
                    body += chunk
        except TimeoutError:
            raise Problem(
                408,
                f"the body did not arrive within {self._timeout:g} s (body_timeout sets the limit)",
                (),
                _HANG_UP,
            ) from None
        except ClientDisconnect:
            raise Problem(400, "the body was cut short") from None

    def _too_large(self) -> Problem:
        return Problem(413, f"the body is over {self._most_bytes // MIB} MiB (max_body_mb sets the limit)")


def batch_contents(body: Any, most: int) -> Contents:
    """Raises InvalidFields."""
    if not isinstance(body, dict) or not isinstance(items := body.get("items"), list):
        raise InvalidFields(FieldError("items", 'should be a list, as in {"items": [...]}'))
    if unknown := [name for name in body if name not in ("items", "references")]:
        raise InvalidFields(FieldError(printable(unknown[0], 80), "unknown field"))
    if len(items) > most:
        raise Problem(
            413,
            f"items: a batch holds at most {most}, and this one has {len(items)} (max_batch sets the limit)",
        )
    if not isinstance(references := body.get("references"), dict | None):
        raise InvalidFields(FieldError("references", 'should be an object, as in {"name": {"step": "..."}}'))
    return items, references or {}


def _parse(body: bytearray) -> Any:
    if len(body) > MAX_VALUES and _too_many_values(body):
        raise Problem(413, f"the body holds more than {MAX_VALUES:,} JSON values")
    try:
        # Not strict, so that a line break typed inside a string is taken as one.
        return json.loads(body.decode("utf-8-sig", "surrogatepass"), strict=False)
    except RecursionError:
        raise Problem(400, "the body is nested too deeply") from None
    except ValueError as error:
        raise Problem(400, f"the body is not UTF-8 JSON: {error}") from None


def _too_many_values(body: bytearray) -> bool:
    """Counts punctuation outside strings, so that model text never adds to it."""
    unescaped = bytes(body).replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * MAX_VALUES:
        return True
    structure = b"".join(unescaped.split(b'"')[::2])
    return sum(map(structure.count, (b",", b"[", b"{"))) > MAX_VALUES
