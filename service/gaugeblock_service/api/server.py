"""Running the front door."""

import asyncio
import contextlib
import gc
import ipaddress
import logging
import resource
import signal
import socket
import sys

import uvicorn

from gaugeblock_service.api.app import create_app
from gaugeblock_service.api.protocol import bounded_protocol
from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.jobs.desk import Desk
from gaugeblock_service.queues.embedded import EmbeddedQueue
from gaugeblock_service.queues.rq import RqQueue
from gaugeblock_service.settings import BadSettings, Settings
from gaugeblock_workers.signals import on_stop

log = logging.getLogger(__name__)

_BACKLOG = 8192
_KEEP_ALIVE_SECONDS = 75
_HANG_UP_SECONDS = 2


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, dispatcher: Dispatcher, desk: Desk) -> None:
        super().__init__(config)
        self._dispatcher, self._desk = dispatcher, desk

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._desk.start()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Ends what outstays its time by hanging up. uvicorn would cancel it, with a traceback."""
        settings = self._dispatcher.settings
        self._dispatcher.stop()
        handing_over = asyncio.create_task(self._desk.stop())
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(settings.max_wait + settings.body_timeout + 1):
                await super().shutdown(sockets)
        await handing_over
        if connections := list(self.server_state.connections):
            log.warning("hanging up on callers, to stop", extra={"connections": len(connections)})
        for connection in connections:
            connection.transport.abort()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=_HANG_UP_SECONDS)


def serve(settings: Settings) -> None:
    """Serve until a signal comes, finish the requests in hand, and leave nothing behind."""
    # uvicorn raises the signal again once it has drained, and the default handler would skip all clean-up.
    on_stop(_leave)
    _allow_many_connections()
    with _listen(settings) as listener:
        if not settings.redis_url:
            log.info("starting slots and testing their jails", extra={"slots": settings.slots})
        with RqQueue(settings) if settings.redis_url else EmbeddedQueue(settings) as queue:
            app = create_app(dispatcher := Dispatcher(queue, settings))
            config = uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                http=bounded_protocol(settings.body_timeout),
                backlog=_BACKLOG,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            )
            host, port = listener.getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            access = "by token" if settings.tokens else "open to all who reach it"
            log.info(
                "serving", extra={"url": url, "docs": f"{url}/docs", "queue": queue.name, "access": access}
            )
            gc.freeze()  # or a large batch would have the collector walk every imported module, repeatedly
            _Server(config, dispatcher, app.state.desk).run([listener])


def _leave(*_: object) -> None:
    on_stop(signal.SIG_IGN)
    sys.exit(0)


def _listen(settings: Settings) -> socket.socket:
    """Before the slots start, so that a taken port is told at once and early callers wait in the backlog."""
    try:
        candidates = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(candidates)  # IPv4 first
        if not (ipaddress.ip_address(address[0]).is_loopback or settings.tokens or settings.allow_anonymous):
            raise BadSettings(
                f"anyone who reaches {settings.host} could run code here. "
                "Set GAUGEBLOCK_TOKENS, or pass --allow-anonymous if the network is yours alone."
            )
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        raise BadSettings(f"cannot listen on {settings.host!r}, port {settings.port}: {error}") from None


def _allow_many_connections() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
