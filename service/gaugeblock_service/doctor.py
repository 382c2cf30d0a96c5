"""Trying each thing that the service needs, for real."""

import contextlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator

import redis
from rq.suspension import is_suspended

from gaugeblock.limits import MIB
from gaugeblock_service.queues.room import measure_room
from gaugeblock_service.settings import Settings
from gaugeblock_workers import broker, redis_faults
from gaugeblock_workers.jobs import LANES
from gaugeblock_workers.sandbox import scratch
from gaugeblock_workers.sandbox.selftest import Finding
from gaugeblock_workers.slot import ProgramSlot, SelfTestFailed, TextSlot

_OLDEST_REDIS = (6, 2)
_ANSWER_SECONDS = 4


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
    try:
        with broker.connect(url) as connection:
            cause = _try_redis(connection)
    except redis.RedisError as error:
        problem, remedy = redis_faults.cause_of(error)
        return Finding("redis", f"{problem}: {redis_faults.own_words(error)}", remedy)
    return Finding("redis", *cause) if cause else Finding("redis", None, "")


def _try_redis(connection: redis.Redis) -> redis_faults.Cause | None:
    """Each sort of thing that front doors and workers do, on keys that none of them reads."""
    version = str(connection.info("server")["redis_version"])
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_REDIS:
        return redis_faults.Cause(f"version {version} is too old", "Use Redis 6.2 or later.")
    for prefix in (broker.PREFIX, "gaugeblock-jobs", "rq"):
        key = f"{prefix}:doctor:{uuid.uuid4().hex}"
        with connection.pipeline() as pipeline:
            pipeline.set(key, 1)
            pipeline.expire(key, 1)
            pipeline.delete(key)
            pipeline.hset(key, "a", "1")
            pipeline.hdel(key, "a")
            pipeline.sadd(key, 1)
            pipeline.srem(key, 1)
            pipeline.zadd(key, {"a": 1})
            pipeline.zrem(key, "a")
            pipeline.time()
            pipeline.rpush(key, 1)
            pipeline.blpop([key], 1)
            pipeline.execute()
        connection.register_script("return redis.call('DEL', KEYS[1])")([key])
    with connection.pubsub() as subscription:
        for lane in LANES:
            broker.try_publishing(connection, lane)
        subscription.subscribe(broker.verdict_channel(LANES[0], broker.database(connection)))
        subscription.get_message(timeout=_ANSWER_SECONDS)
    if is_suspended(connection):
        return redis_faults.SUSPENDED
    return redis_faults.FULL if measure_room(connection).full else None
