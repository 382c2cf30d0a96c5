"""Keeping within Redis's maxmemory. Workers must write to take a job, so a Redis that we filled would jam."""

import math
from typing import NamedTuple, cast

import redis

from gaugeblock.limits import KIB
from gaugeblock_workers import broker

# The rest is for what workers write, for jobs, and for the callers who come later.
_BACKLOG_SHARE = 0.7
_RESERVE_BYTES = 128 * KIB
_SHED_AT_ONCE = 100


class Room(NamedTuple):
    spare: float = math.inf
    """The bytes that backlogs and cached verdicts may still take."""
    free: float = math.inf
    """The bytes that anything may."""

    @property
    def full(self) -> bool:
        """Sooner than Redis says so, since workers would otherwise fail in the middle of their jobs."""
        return self.free < -_RESERVE_BYTES


def measure_room(connection: redis.Redis) -> Room:
    try:
        memory = connection.info("memory")
    except redis.ResponseError:  # this user may not ask
        return Room()
    if not (most := memory.get("maxmemory")):
        return Room()
    used = memory["used_memory"] - memory.get("mem_not_counted_for_evict", 0)
    evicts = memory.get("maxmemory_policy") != "noeviction"
    return Room(_BACKLOG_SHARE * most - used, math.inf if evicts else most - used - 2 * _RESERVE_BYTES)


def make_room(connection: redis.Redis) -> Room:
    """Drops the oldest cached verdicts while there is none to spare."""
    while (room := measure_room(connection)).spare < 0:
        if not (oldest := connection.lpop(broker.VERDICT_INDEX_KEY, _SHED_AT_ONCE)):
            break
        connection.delete(*cast(list[bytes], oldest))
    return room
