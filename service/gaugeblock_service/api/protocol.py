"""Limits on a request's head, which uvicorn would otherwise read for ever and keep whole."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from gaugeblock.limits import KIB

_MOST_HEAD_BYTES = 64 * KIB


def bounded_protocol(seconds: float) -> type[asyncio.Protocol]:
    class BoundedProtocol(HttpToolsProtocol):
        _timer: asyncio.TimerHandle | None = None
        _in_head = False
        _head_bytes = 0

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._start_timer()

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_timer()
            super().connection_lost(exc)

        def data_received(self, data: bytes) -> None:
            # Between requests, or in the rest of a body that was refused.
            if self.cycle is None or self.cycle.response_complete:
                self._start_timer()
            super().data_received(data)
            if self._in_head:
                self._head_bytes += len(data)
                if self._head_bytes > _MOST_HEAD_BYTES:
                    self.send_400_response("The request's headers are too large.")

        def on_message_begin(self) -> None:
            self._in_head, self._head_bytes = True, 0
            super().on_message_begin()

        def on_headers_complete(self) -> None:
            self._in_head = False
            self._stop_timer()
            super().on_headers_complete()

        def _start_timer(self) -> None:
            self._timer = self._timer or self.loop.call_later(seconds, self.transport.close)

        def _stop_timer(self) -> None:
            if self._timer:
                self._timer.cancel()
            self._timer = None

    return BoundedProtocol
