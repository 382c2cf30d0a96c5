"""Clients for hooks that are plain functions, and so have nowhere to keep one between calls."""

import functools
import os
from typing import NamedTuple

from gaugeblock.async_client import AsyncClient
from gaugeblock.client import Client
from gaugeblock.errors import GaugeblockError

DEFAULT_DEADLINE = 600.0


class Clients(NamedTuple):
    blocking: Client
    awaitable: AsyncClient


def clients(url: str | None = None, token: str | None = None, deadline: float | None = None) -> Clients:
    """Shared by all who ask with the same settings. An unset one comes from its GAUGEBLOCK_* variable."""
    return _clients(
        url or os.environ.get("GAUGEBLOCK_URL"),
        token or os.environ.get("GAUGEBLOCK_TOKEN"),
        _deadline_from_environment() if deadline is None else deadline,
    )


@functools.cache
def _clients(url: str | None, token: str | None, deadline: float) -> Clients:
    return Clients(
        Client(url, token=token, deadline=deadline), AsyncClient(url, token=token, deadline=deadline)
    )


def _deadline_from_environment() -> float:
    try:
        return float(os.environ.get("GAUGEBLOCK_DEADLINE", "").strip() or DEFAULT_DEADLINE)
    except ValueError:
        raise GaugeblockError("GAUGEBLOCK_DEADLINE should be a number of seconds") from None
