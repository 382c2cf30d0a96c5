"""What is wrong with a Redis or its URL, in words that name the cause and never quote a password."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import redis

from gaugeblock.text import printable

_URL_FORM = "should look like redis://:password@host:6379/0, percent-encoded"
_USE_REDISS = "for TLS, begin it with rediss:// and leave out ssl= and tls="
# Those that make sense as text. redis-py hands on any other, to fail at the first connection or later.
_OPTIONS = {"db", "username", "password", "client_name", "protocol", "max_connections", "retry_on_timeout"}
_OPTIONS |= {"socket_timeout", "socket_connect_timeout", "socket_keepalive", "health_check_interval"}


class Cause(NamedTuple):
    problem: str
    remedy: str


FULL = Cause("Redis is full (it is at its maxmemory)", "Raise its maxmemory, or delete other data from it.")
SUSPENDED = Cause("the workers are suspended (by `rq suspend`)", "Run `rq resume`.")
_GRANT = "Give its user `~gaugeblock-* ~rq:* &gaugeblock-* +@all -@admin`."
# By the words of Redis's reply, since an error inside a script has no class of its own.
_CAUSES = {
    "maxmemory": FULL,
    "read only": Cause("Redis is a read-only replica", "Point --redis-url at the primary."),
    "channel": Cause("the Redis user may not use the service's channels", _GRANT),
    "no permissions": Cause("the Redis user may not use the service's keys or commands", _GRANT),
    "user executing the script": Cause("the Redis user may not use the service's keys or commands", _GRANT),
}


def cause_of(error: redis.RedisError) -> Cause:
    if isinstance(error, redis.AuthenticationError):
        return Cause("Redis refuses the user or password", "Check them in --redis-url.")
    if not isinstance(error, redis.ResponseError):
        remedy = "Start Redis 6.2 or later, and check --redis-url."
        return Cause(f"Redis is not answering ({type(error).__name__})", remedy)
    other = Cause("Redis refuses the service's commands", "Its own words say why.")
    return next((cause for words, cause in _CAUSES.items() if words in str(error)), other)


def explain(error: redis.RedisError) -> str:
    return cause_of(error).problem


def for_log(error: redis.RedisError) -> dict[str, str]:
    return {**cause_of(error)._asdict(), "trouble": own_words(error)}


def own_words(error: redis.RedisError) -> str:
    """Without the start of the refused command, which redis-py adds, and which may hold model text."""
    return printable(str(error).rpartition("caused error: ")[2])


def check_url(url: str) -> None:
    """Raises ValueError. It connects to nothing."""
    try:
        parts = urlsplit(url)
        pool = redis.ConnectionPool.from_url(url)
    except (ValueError, TypeError, AttributeError, redis.RedisError):
        raise ValueError(_URL_FORM) from None
    if parts.scheme != "unix" and not (parts.path.strip("/") or "0").isdecimal():
        raise ValueError(f"{_URL_FORM}, with a database's number after the port")
    for name, _ in parse_qsl(parts.query):
        if name in ("ssl", "tls") or (name.startswith("ssl_") and parts.scheme != "rediss"):
            raise ValueError(_USE_REDISS)
        if name not in _OPTIONS and not name.startswith("ssl_"):
            raise ValueError(f"has an option that the service does not take: {printable(name, 30)!r}")
    try:
        pool.make_connection()
    except (ValueError, TypeError, redis.RedisError):
        raise ValueError("has an option, after the ?, whose name or value is wrong") from None
