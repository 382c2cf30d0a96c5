"""What every request passes through: an id, the token check, a log line and a count."""

import hashlib
import hmac
import logging
import re
import time
import uuid

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from gaugeblock_service.api.problems import Problem, problem_response
from gaugeblock_service.metrics import Metrics
from gaugeblock_service.page import paths as page

log = logging.getLogger(__name__)

OPEN_ROUTES = {"/healthz", "/readyz", "/docs", "/openapi.json"} | page.OPEN
_ROUTES = OPEN_ROUTES | {"/score", "/score/batch", "/jobs", "/info", "/metrics"} | page.ALL
_POLLED_ROUTES = {"/healthz", "/readyz", "/metrics"} | page.QUIET
_JOB_ROUTE = re.compile(r"/jobs/[^/]+(/results)?")
_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


class Gate:
    def __init__(self, app: ASGIApp, callers: dict[bytes, str], metrics: Metrics) -> None:
        self._app = app
        # Digests are all one length, so comparing them tells nothing about a token's.
        self._callers = {hashlib.sha256(token).digest(): name for token, name in callers.items()}
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, started, status = Headers(scope=scope), time.perf_counter(), 500
        if not _REQUEST_ID.fullmatch(request_id := headers.get("x-request-id", "")):
            request_id = uuid.uuid4().hex[:16]
        # Only known paths are logged: any other is the caller's text, and might hold a token.
        route = scope["path"] if scope["path"] in _ROUTES else _pattern_of(scope["path"])
        scope["caller"] = caller = self._identify(headers.get("authorization", ""))

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).append("X-Request-ID", request_id)
            await send(message)

        app = self._app
        if caller is None and route not in OPEN_ROUTES:
            app = problem_response(
                Problem(401, "a valid bearer token is required", headers={"WWW-Authenticate": "Bearer"})
            )
        with bound_contextvars(request_id=request_id):
            try:
                await app(scope, receive, send_with_id)
            finally:
                self._metrics.requests.labels(route, status, caller or "").inc()
                ms = round((time.perf_counter() - started) * 1000, 1)
                fields = {"route": route, "status": status, "caller": caller, "ms": ms}
                log.log(logging.DEBUG if route in _POLLED_ROUTES else logging.INFO, "request", extra=fields)

    def _identify(self, authorization: str) -> str | None:
        if not self._callers:
            return "anonymous"
        scheme, _, token = authorization.partition(" ")
        offered = hashlib.sha256(token.strip().encode("latin-1")).digest()
        matches = [name for digest, name in self._callers.items() if hmac.compare_digest(digest, offered)]
        return matches[0] if matches and scheme.lower() == "bearer" else None


def _pattern_of(path: str) -> str:
    return f"/jobs/{{id}}{job[1] or ''}" if (job := _JOB_ROUTE.fullmatch(path)) else "other"
