"""Running the front door."""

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
from gaugeblock_service.queues.embedded import EmbeddedQueue
from gaugeblock_service.queues.rq import RqQueue
from gaugeblock_service.settings import BadSettings, Settings
from gaugeblock_workers.signals import on_stop

log = logging.getLogger(__name__)

_BACKLOG = 8192
_KEEP_ALIVE_SECONDS = 75


def serve(settings: Settings) -> None:
    """Serve until a signal comes, finish the requests in hand, and leave nothing behind."""
    # uvicorn raises the signal again once it has drained, and the default handler would skip all clean-up.
    on_stop(_leave)
    _allow_many_connections()
    with _listen(settings) as listener:
        if not settings.redis_url:
            log.info("starting slots and testing their jails", extra={"slots": settings.slots})
        with RqQueue(settings) if settings.redis_url else EmbeddedQueue(settings) as queue:
            config = uvicorn.Config(
                create_app(Dispatcher(queue, settings)),
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                http=bounded_protocol(settings.body_timeout),
                backlog=_BACKLOG,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=int(settings.max_wait + settings.body_timeout) + 1,
            )
            host, port = listener.getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            log.info("serving", extra={"url": url, "docs": f"{url}/docs", "queue": queue.name})
            gc.freeze()  # or a large batch would have the collector walk every imported module, repeatedly
            uvicorn.Server(config).run([listener])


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
