"""Where the page's records are kept: in memory, or on Redis for all front doors to share.

A store knows nothing of what it holds. Its calls block, and come from one thread.
"""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import redis
from cachetools import TLRUCache, TTLCache

from gaugeblock_service.queues.room import measure_room
from gaugeblock_workers import broker

SHELF_SECONDS = 24 * 3600
INDEX = "index"

Sums: TypeAlias = Mapping[str, float]


class Bucket(NamedTuple):
    name: str
    expires: int


class Change(NamedTuple):
    put: Mapping[str, bytes]
    drop: Collection[str]


class Store(Protocol):
    def now(self) -> float:
        """One clock for all front doors."""

    def add(self, additions: Iterable[tuple[Bucket, Sums]]) -> None: ...

    def sums(self, buckets: Sequence[Bucket]) -> list[Sums]: ...

    def fetch(self, caller: str, name: str) -> bytes | None:
        """From the caller's shelf, which is forgotten `SHELF_SECONDS` after its last change."""

    def change(self, caller: str, plan: Callable[[bytes | None], Change]) -> None:
        """Atomically. `plan` gets the shelf's index, and may be called again."""


class MemoryStore:
    def __init__(self) -> None:
        self._buckets = TLRUCache[Bucket, dict[str, float]](
            float("inf"), lambda bucket, _, __: bucket.expires, time.time
        )
        self._shelves: TTLCache[str, dict[str, bytes]] = TTLCache(float("inf"), SHELF_SECONDS)

    def now(self) -> float:
        return time.time()

    def add(self, additions: Iterable[tuple[Bucket, Sums]]) -> None:
        self._shelves.expire()
        for bucket, sums in additions:
            kept = self._buckets.setdefault(bucket, defaultdict(float))
            for name, amount in sums.items():
                kept[name] += amount

    def sums(self, buckets: Sequence[Bucket]) -> list[Sums]:
        return [dict(self._buckets.get(bucket, {})) for bucket in buckets]

    def fetch(self, caller: str, name: str) -> bytes | None:
        return self._shelves.get(caller, {}).get(name)

    def change(self, caller: str, plan: Callable[[bytes | None], Change]) -> None:
        self._shelves[caller] = shelf = self._shelves.get(caller, {})
        put, drop = plan(shelf.get(INDEX))
        for name in drop:
            shelf.pop(name, None)
        shelf.update(put)


class RedisStore:
    def __init__(self, connection: redis.Redis) -> None:
        self._redis = connection

    def now(self) -> float:
        seconds, microseconds = self._redis.time()
        return seconds + microseconds / 1e6

    def add(self, additions: Iterable[tuple[Bucket, Sums]]) -> None:
        with self._redis.pipeline() as pipeline:
            for bucket, sums in additions:
                for name, amount in sums.items():
                    pipeline.hincrbyfloat(_key("sums", bucket.name), name, amount)
                pipeline.expireat(_key("sums", bucket.name), bucket.expires)
            pipeline.execute()

    def sums(self, buckets: Sequence[Bucket]) -> list[Sums]:
        with self._redis.pipeline(transaction=False) as pipeline:
            for bucket in buckets:
                pipeline.hgetall(_key("sums", bucket.name))
            return [{name.decode(): float(n) for name, n in sums.items()} for sums in pipeline.execute()]

    def fetch(self, caller: str, name: str) -> bytes | None:
        found = self._redis.hget(_key("shelf", caller), name)
        return found if isinstance(found, bytes) else None

    def change(self, caller: str, plan: Callable[[bytes | None], Change]) -> None:
        key = _key("shelf", caller)
        # Another front door may get in between. After three such times these answers go unlisted.
        for _ in range(3):
            with contextlib.suppress(redis.WatchError), self._redis.pipeline() as pipeline:
                pipeline.watch(key)  # type: ignore[no-untyped-call]
                put, drop = plan(self.fetch(caller, INDEX))
                # Or a sample to read could leave no room for scoring, and keep it for a day.
                if sum(map(len, put.values())) > measure_room(self._redis).spare:
                    return
                pipeline.multi()
                if drop:
                    pipeline.hdel(key, *drop)
                pipeline.hset(key, items=[each for pair in put.items() for each in pair])
                pipeline.expire(key, SHELF_SECONDS)
                pipeline.execute()
                return


def _key(sort: str, name: str) -> str:
    return f"{broker.PREFIX}:page:{sort}:{name}"
