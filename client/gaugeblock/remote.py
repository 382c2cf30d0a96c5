"""What both HTTP clients are configured with."""

import os
import ssl
from typing import Any, Literal

import httpx

from gaugeblock import responses, tls
from gaugeblock.errors import GaugeblockError
from gaugeblock.results import Result
from gaugeblock.version import __version__

DEFAULT_URL = "http://127.0.0.1:8000"
PROBE_TIMEOUT, PROBE_INTERVAL = 5.0, 0.2
# Shorter than the service's, so that a socket is never reused just as the other end closes it.
_KEEP_ALIVE = 30.0
# In asyncio, httpx lets a TLS alert that comes after the handshake through as it is.
NO_RESPONSE = (httpx.RequestError, ssl.SSLError)


class Remote:
    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        deadline: float = 600.0,
        on_unavailable: Literal["raise", "skip"] = "raise",
        max_connections: int = 128,
        trust_env: bool = False,
    ) -> None:
        """
        url: the service. Defaults to GAUGEBLOCK_URL, then to this machine's port 8000.
        token: defaults to GAUGEBLOCK_TOKEN.
        deadline: seconds that a call goes on waiting and retrying without getting any result.
        on_unavailable: with "skip", `score` returns a result whose reward is None instead of raising.
        max_connections: requests in flight at once; further calls wait their turn.
        trust_env: whether to heed proxy variables. SSL_CERT_FILE and SSL_CERT_DIR are always heeded.
        """
        if on_unavailable not in ("raise", "skip"):
            raise ValueError('on_unavailable should be "raise" or "skip"')
        if not deadline > 0 or max_connections < 1:
            raise ValueError("deadline and max_connections should be positive")
        self.url = _checked_url(url or os.environ.get("GAUGEBLOCK_URL") or DEFAULT_URL)
        self.deadline = deadline
        self.on_unavailable = on_unavailable
        self.max_connections = max_connections
        self.trust_env = trust_env
        self._token = (token or os.environ.get("GAUGEBLOCK_TOKEN", "")).strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise GaugeblockError("the token should be printable ASCII")
        # Made on first use, for each process and event loop.
        self._pools: dict[Any, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_pools": {}}

    def _httpx_options(self) -> dict[str, Any]:
        headers = {"content-type": "application/json", "user-agent": f"gaugeblock/{__version__}"}
        if self._token:
            headers["authorization"] = f"Bearer {self._token}"
        return {
            "base_url": self.url,
            "headers": headers,
            "timeout": PROBE_TIMEOUT,
            "trust_env": self.trust_env,
            "verify": tls.context_for(self.url, trust_env=self.trust_env),
            # Callers wait in a semaphore instead: httpx's pool slows quadratically with its queue.
            "limits": httpx.Limits(
                max_connections=None,
                max_keepalive_connections=self.max_connections,
                keepalive_expiry=_KEEP_ALIVE,
            ),
        }

    def _unreached(self, error: Exception) -> str:
        """Raises TlsError."""
        tls.raise_if_lasting(error, self.url)
        return f"the service cannot be reached: {responses.failure_text(error)}"

    def _unready(self, probe: httpx.Response) -> str | None:
        if probe.status_code == 200:
            return None
        return f"the service is not ready: {probe.url.path} answered {responses.problem_text(probe)}"

    def _only(self, results: list[Result]) -> Result:
        [result] = results
        if result.status == "unavailable" and self.on_unavailable == "skip":
            return result
        return result.raise_for_status()


def _checked_url(url: str) -> str:
    url = url.strip()
    url = (url if "://" in url else f"http://{url}").rstrip("/")
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise GaugeblockError(f"the service URL is not valid: {error}") from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise GaugeblockError(f"the service URL should look like {DEFAULT_URL}")
    return url
