"""Responses on their way out, which take memory for as long as their readers leave them unread."""

import asyncio
import contextlib
from collections import Counter, deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable

from fastapi import Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaugeblock.limits import KIB, MIB
from gaugeblock_service.api.problems import Problem

_MOST_UNREAD_BYTES = 128 * MIB
_SLICE_BYTES = 256 * KIB


class Outbox:
    """Counts by caller, so that one whose readers have stalled costs the others nothing."""

    def __init__(self) -> None:
        self._unread = Counter[str | None]()

    def check_room(self, caller: str) -> None:
        if (unread := self._unread[caller]) > _MOST_UNREAD_BYTES:
            raise Problem(429, f"{unread // MIB} MiB of your earlier responses have not been read yet")

    def counting(self, app: ASGIApp) -> ASGIApp:
        """Sends bodies a slice at a time. The server would take a whole one, and hold it uncounted."""

        async def counted(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_in_slices(message: Message) -> None:
                if (size := len(body := message.get("body", b""))) <= _SLICE_BYTES:
                    return await send(message)
                self._unread[scope["caller"]] += size
                try:
                    for start in range(0, size, _SLICE_BYTES):
                        more = message.get("more_body", False) or start + _SLICE_BYTES < size
                        await send({**message, "body": body[start : start + _SLICE_BYTES], "more_body": more})
                finally:
                    self._unread[scope["caller"]] -= size

            await app(scope, receive, send_in_slices if scope["type"] == "http" else send)

        return counted

    def stream(self, caller: str, chunks: AsyncGenerator[bytes], media_type: str) -> Response:
        return _Stream(chunks, media_type, lambda size: self._unread.update({caller: size}))


class _Stream(Response):
    """Takes each chunk as it is made. As bytes, results take a fraction of the room that they take before."""

    def __init__(self, chunks: AsyncGenerator[bytes], media_type: str, count: Callable[[int], None]) -> None:
        self.status_code, self.media_type, self.background = 200, media_type, None
        self.init_headers()
        self._chunks, self._count = chunks, count
        self._unsent = deque[bytes]()
        self._news = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        taking = asyncio.create_task(self._take())
        try:
            with contextlib.suppress(ClientDisconnect):
                async with while_connected(receive):
                    await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
                    while self._unsent or not taking.done():
                        await self._send_next(send)
                taking.result()
                await send({"type": "http.response.body"})
        finally:
            taking.cancel()
            self._count(-sum(map(len, self._unsent)))
            self._unsent.clear()

    async def _take(self) -> None:
        try:
            async with contextlib.aclosing(self._chunks) as chunks:
                async for chunk in chunks:
                    self._unsent.append(chunk)
                    self._count(len(chunk))
                    self._news.set()
        finally:
            self._news.set()

    async def _send_next(self, send: Send) -> None:
        if self._unsent:
            self._count(-len(chunk := self._unsent.popleft()))
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        else:
            self._news.clear()
            await self._news.wait()


@contextlib.asynccontextmanager
async def while_connected(receive: Receive) -> AsyncIterator[None]:
    """Ends the block with ClientDisconnect if the caller leaves. Any body must have been read."""

    async def watch(block: asyncio.Timeout) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        block.reschedule(0)

    try:
        async with asyncio.timeout(None) as block:
            watching = asyncio.create_task(watch(block))
            try:
                yield
            finally:
                watching.cancel()
    except TimeoutError:
        if block.expired():
            raise ClientDisconnect from None
        raise
