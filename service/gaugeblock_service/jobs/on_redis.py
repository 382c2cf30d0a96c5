"""Jobs in Redis, where any front door can serve them and carry them on. The script lists the keys."""

import asyncio
import math
import secrets
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from typing import Any

import redis

from gaugeblock import Job, Unavailable
from gaugeblock.limits import MIB
from gaugeblock_service.jobs.store import (
    JOB_OVERHEAD,
    PAGE_BYTES,
    PAGE_RESULTS,
    RESULT_OVERHEAD,
    Found,
    LeasedJob,
    RedisFull,
    Standing,
    Store,
)
from gaugeblock_service.settings import Settings
from gaugeblock_workers import redis_faults

_SCRIPT = resources.files(__package__).joinpath("on_redis.lua").read_text("utf-8")
# Lua unpacks a few thousand arguments at most.
_LEASES_PER_CALL = 1000
_RESTORING_SECONDS = 10.0
_PATIENCE_SECONDS = 10.0


class RedisStore(Store):
    shared = True

    def __init__(self, settings: Settings, connection: redis.Redis) -> None:
        super().__init__(settings)
        self._script = connection.register_script(_SCRIPT)
        # Their own threads, so that a silent Redis holds up no other work, and callers hold up no lease.
        self._serving, self._carrying = ThreadPoolExecutor(8), ThreadPoolExecutor(1)
        self._epoch: bytes | None = None
        self._lost_at = -math.inf

    async def create(self, job: LeasedJob) -> Found | None:
        outcome, said = await self._run(self._serving, "create", self._most_bytes, *self._fields(job))
        if outcome == b"full":
            raise self._full(said, job)
        if outcome == b"maxmemory":
            raise RedisFull(f"Redis is too near its maxmemory for a job of {job.reserved / MIB:.1f} MiB")
        return Found(_job(job.id, said), said[3].decode()) if outcome == b"found" else None

    async def find(self, caller: str, id: str) -> Job | None:
        return _job(id, found) if (found := await self._look_up("find", caller, id)) else None

    async def page(self, caller: str, id: str, after: int) -> list[bytes] | None:
        return await self._look_up("page", caller, id, after, PAGE_RESULTS, PAGE_BYTES)

    async def cancel(self, caller: str, id: str, *, forget: bool) -> Job | None:
        return _job(id, found) if (found := await self._look_up("cancel", caller, id, int(forget))) else None

    async def append(self, job: LeasedJob, first: int, results: Sequence[bytes]) -> Standing:
        size = sum(len(result) + RESULT_OVERHEAD for result in results)
        return _standing(await self._run(self._carrying, "append", job.id, job.lease, first, size, *results))

    async def renew(self, jobs: Sequence[LeasedJob]) -> list[Standing]:
        standings: list[Standing] = []
        for leases in _leases(jobs):
            epoch, some = await self._run(self._carrying, "renew", secrets.token_hex(8), *leases)
            self._note(epoch)
            standings += map(_standing, some)
        return standings

    async def restore(self, job: LeasedJob) -> None:
        await self._run(self._carrying, "restore", *self._fields(job))

    async def adopt(self) -> LeasedJob | None:
        if not (taken := await self._run(self._carrying, "adopt", lease := secrets.token_hex(16))):
            return None
        id, caller, digest = (field.decode() for field in taken[:3])
        total, reserved, done = map(int, taken[3:6])
        results: list[bytes] = []
        while len(results) < done:
            if not (page := await self.page(caller, id, len(results))):
                return None
            results += page
        return LeasedJob(id, caller, digest, total, reserved, taken[6], results, lease)

    async def release(self, jobs: Sequence[LeasedJob]) -> None:
        for leases in _leases(jobs):
            await self._run(self._carrying, "release", *leases)

    def _fields(self, job: LeasedJob) -> tuple[str | int | bytes, ...]:
        named = job.id, job.lease, job.caller, job.digest
        return *named, job.total, job.reserved, JOB_OVERHEAD, self._seconds, job.body

    async def _look_up(self, operation: str, *arguments: str | int) -> list[bytes] | None:
        if isinstance(found := await self._run(self._serving, operation, *arguments), list):
            return found
        self._note(found)
        if time.monotonic() < self._lost_at + _RESTORING_SECONDS:
            raise Unavailable("Redis has just lost its data, and running jobs are being put back")
        return None

    def _note(self, epoch: bytes) -> None:
        if self._epoch and self._epoch != epoch:
            self._lost_at = time.monotonic()
        self._epoch = epoch

    async def _run(self, threads: ThreadPoolExecutor, *arguments: str | int | bytes) -> Any:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await asyncio.wrap_future(threads.submit(self._script, (), arguments))
        except redis.RedisError as error:
            raise Unavailable(redis_faults.explain(error)) from error
        except TimeoutError:
            raise Unavailable(f"Redis has not answered for {_PATIENCE_SECONDS:g} s") from None


def _job(id: str, fields: list[Any]) -> Job:
    return Job(id=id, state=fields[0].decode(), total=int(fields[1]), done=int(fields[2]))


def _standing(said: int | bytes) -> Standing:
    return said if isinstance(said, int) else "revoked" if said == b"revoked" else "missing"


def _leases(jobs: Sequence[LeasedJob]) -> Iterator[list[str]]:
    """At least once, even if it is empty."""
    for start in range(0, len(jobs) or 1, _LEASES_PER_CALL):
        yield [name for job in jobs[start : start + _LEASES_PER_CALL] for name in (job.id, job.lease)]
