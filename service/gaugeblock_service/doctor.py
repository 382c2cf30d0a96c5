"""Trying each thing that the service needs, for real."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator

import redis

from gaugeblock.limits import MIB
from gaugeblock_service.settings import Settings
from gaugeblock_workers import broker
from gaugeblock_workers.sandbox import scratch
from gaugeblock_workers.sandbox.selftest import Finding
from gaugeblock_workers.slot import ProgramSlot, SelfTestFailed, TextSlot

_OLDEST_REDIS = (6, 2)


def examine(settings: Settings) -> Iterator[Finding]:
    for slot in (ProgramSlot("strict", settings.secret_files), TextSlot()):
        with contextlib.closing(slot), contextlib.suppress(SelfTestFailed):
            slot.mend()
        yield from slot.findings
    yield _scratch_space(settings.slots)
    if settings.redis_url:
        yield _redis(settings.redis_url.get_secret_value())


def _scratch_space(slots: int) -> Finding:
    free, needed = shutil.disk_usage(tempfile.gettempdir()).free, slots * scratch.MAX_BYTES
    problem = f"{free // MIB} MiB free, and {slots} slots may use {needed // MIB}" if free < needed else None
    return Finding("scratch space", problem, "Free some space, or point TMPDIR at a larger disk.")


def _redis(url: str) -> Finding:
    remedy = "Start Redis 6.2 or later, and check --redis-url."
    try:
        with broker.connect(url) as connection:
            version = str(connection.info("server")["redis_version"])
            connection.eval("return 1", 0)
    except redis.RedisError as error:
        return Finding("redis", str(error), remedy)
    too_old = tuple(map(int, version.split(".")[:2])) < _OLDEST_REDIS
    return Finding("redis", f"version {version} is too old" if too_old else None, remedy)
