"""What a caller can do with jobs. It knows no HTTP."""

import asyncio
import contextlib
import re
import time
from typing import Any, TypeVar

from gaugeblock import GaugeblockError, Job, Unavailable, UnknownJob
from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.limits import MIB
from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.jobs import contents
from gaugeblock_service.jobs.carrier import Carrier
from gaugeblock_service.jobs.memory import MemoryStore
from gaugeblock_service.jobs.on_redis import RedisStore
from gaugeblock_service.queues.base import STOPPING

_FoundT = TypeVar("_FoundT")
_ID = re.compile(r"[0-9a-f]{32}")
_POLL_SECONDS = 0.25


class TooLarge(GaugeblockError):
    """No amount of waiting would make room for it."""


class Desk:
    """Any method may raise Unavailable, and those that take an id UnknownJob."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._settings, connection = dispatcher.settings, dispatcher.queue.connection
        self._store = RedisStore(self._settings, connection) if connection else MemoryStore(self._settings)
        self._carrier = Carrier(dispatcher, self._store)
        self._stopping = False

    def start(self) -> None:
        """From now on, it adopts the jobs of front doors that die."""
        self._carrier.start()

    async def stop(self) -> None:
        self._stopping = True
        await self._carrier.stop()

    async def submit(self, caller: str, key: str | None, items: list[Any], references: dict[str, Any]) -> Job:
        """Raises NoRoom, TooLarge, or InvalidFields for a key that was used with another body."""
        job = await asyncio.to_thread(contents.new_job, caller, key, items, references)
        if job.reserved > self._settings.job_storage_mb * MIB:
            raise TooLarge(
                f"items: with their results they need {job.reserved / MIB:.1f} MiB, and all of a caller's "
                f"jobs may take {self._settings.job_storage_mb} (job_storage_mb sets the limit)"
            )
        if self._stopping:
            raise Unavailable(STOPPING)
        if found := await self._store.create(job):
            if found.digest != job.digest:
                raise InvalidFields(FieldError("Idempotency-Key", "was already used with another body"))
            return found.job
        if job.total and not self._stopping:
            self._carrier.carry(job)
        return Job(id=job.id, state="running" if job.total else "done", total=job.total, done=0)

    async def find(self, caller: str, id: str, wait: float = 0.0) -> Job:
        """Once it has ended, or `wait` has passed, or the service is stopping."""
        expires = time.monotonic() + wait
        while True:
            last = self._stopping or time.monotonic() >= expires
            with contextlib.suppress(*() if last else (Unavailable,)):
                job = self._known(await self._store.find(caller, self._checked(id)))
                if last or job.state != "running":
                    return job
            dropped = self._carrier.dropped(caller, id)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(
                    min(expires - time.monotonic(), wait if dropped else _POLL_SECONDS)
                ):
                    await (dropped or asyncio.Event()).wait()

    async def page(self, caller: str, id: str, after: int) -> list[bytes]:
        return self._known(await self._store.page(caller, self._checked(id), after))

    async def cancel(self, caller: str, id: str, *, forget: bool = False) -> Job:
        job = self._known(await self._store.cancel(caller, self._checked(id), forget=forget))
        self._carrier.drop(id, withdraw=True)
        return job

    def _checked(self, id: str) -> str:
        if not _ID.fullmatch(id):
            raise self._unknown()
        return id

    def _known(self, found: _FoundT | None) -> _FoundT:
        if found is None:
            raise self._unknown()
        return found

    def _unknown(self) -> UnknownJob:
        restart = "" if self._store.shared else ", and not past a restart"
        kept = f"{self._settings.job_ttl} s after its end (job_ttl)"
        return UnknownJob(f"no such job of yours. One is kept for {kept}{restart}")
