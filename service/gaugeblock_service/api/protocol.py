"""What uvicorn leaves open: a head's time and size, a stalled reader, and an offered upgrade."""

import asyncio
import contextlib
import fcntl
import logging
import struct
import termios

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from gaugeblock.limits import KIB

log = logging.getLogger(__name__)

_MOST_HEAD_BYTES = 64 * KIB


class _NeverUpgrading(HttpToolsProtocol):
    """Serves a request that offers an upgrade as if it offered none, as RFC 9110 allows.

    The parser takes all that follows such a head for the new protocol, body included. So the head is
    parsed again without the offer.
    """

    _plain_head = b""

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserError:
                self.logger.warning(why := "Invalid HTTP request received.")
                self.send_400_response(why)
                return
            except httptools.HttpParserUpgrade as upgrade:
                # There is no head after a CONNECT, and what follows that is not HTTP.
                data = self._plain_head and self._plain_head + data[upgrade.args[0] :]
                self._plain_head = b""
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers):
            version = self.parser.get_http_version().encode()
            lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
            lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            self._plain_head = b"\r\n".join([*lines, b"", b""])
        else:
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._plain_head:
            super().on_message_complete()


def bounded_protocol(seconds: float) -> type[asyncio.Protocol]:
    class BoundedProtocol(_NeverUpgrading):
        _timer: asyncio.TimerHandle | None = None
        _write_timer: asyncio.TimerHandle | None = None
        _in_head = False
        _head_bytes = 0

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._start_timer()

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_timer()
            self._stop_write_timer()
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

        def pause_writing(self) -> None:
            super().pause_writing()
            self._watch_reader()

        def resume_writing(self) -> None:
            self._stop_write_timer()
            super().resume_writing()

        def _watch_reader(self, before: int | None = None) -> None:
            if (unread := self._unread_bytes()) == before:
                log.warning("dropped a caller that stopped reading", extra={"seconds": seconds})
                self.transport.abort()  # `close` would wait for the reader
            else:
                self._write_timer = self.loop.call_later(seconds, self._watch_reader, unread)

        def _unread_bytes(self) -> int:
            """With the kernel's share, which is megabytes, and is all that moves under a slow reader."""
            unread = self.transport.get_write_buffer_size()
            with contextlib.suppress(OSError):
                descriptor = self.transport.get_extra_info("socket").fileno()
                unread += struct.unpack("i", fcntl.ioctl(descriptor, termios.TIOCOUTQ, bytes(4)))[0]
            return unread

        def _stop_write_timer(self) -> None:
            if self._write_timer:
                self._write_timer.cancel()

        def _start_timer(self) -> None:
            self._timer = self._timer or self.loop.call_later(seconds, self.transport.close)

        def _stop_timer(self) -> None:
            if self._timer:
                self._timer.cancel()
            self._timer = None

    return BoundedProtocol
