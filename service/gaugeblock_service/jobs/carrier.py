"""The running jobs that this front door has leased: it feeds them, and keeps the store abreast of them."""

import asyncio
import contextlib
import contextvars
import dataclasses
import logging
import time
from collections.abc import Coroutine

from gaugeblock import Unavailable
from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.jobs.feeding import Feeder
from gaugeblock_service.jobs.store import LeasedJob, Standing, Store

log = logging.getLogger(__name__)

_RENEW_SECONDS = 0.5
# Results that come close together are saved together.
_GATHER_SECONDS = 0.02
_RESULTS_PER_SAVE = 256
_HAND_OVER_SECONDS = 5.0


@dataclasses.dataclass
class _Carried:
    job: LeasedJob
    saved: int
    feeding: asyncio.Task[None]
    dropped: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)


class Carrier:
    def __init__(self, dispatcher: Dispatcher, store: Store) -> None:
        self._dispatcher, self._store = dispatcher, store
        self._carried: dict[str, _Carried] = {}
        self._news = asyncio.Event()
        self._feeder = Feeder(dispatcher, self._news.set)
        self._keeping: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._keeping = self._keeping or _in_background(self._keep())

    async def stop(self) -> None:
        """Leaves their work in the queue, where the front door that adopts them joins it."""
        carried = list(self._carried.values())
        for task in filter(None, (self._keeping, *(each.feeding for each in carried))):
            task.cancel()
        if carried and not self._store.shared:
            log.warning("running jobs end with this process", extra={"jobs": len(carried)})
        with contextlib.suppress(Unavailable, TimeoutError):  # then their leases lapse
            async with asyncio.timeout(_HAND_OVER_SECONDS):
                while await self._save():
                    pass
                await self._store.release([each.job for each in carried])
        for each in carried:
            each.dropped.set()

    def carry(self, job: LeasedJob) -> None:
        self.start()
        self.drop(job.id)
        self._carried[job.id] = _Carried(job, len(job.results), _in_background(self._feeder.feed(job)))

    def drop(self, id: str, *, withdraw: bool = False) -> None:
        if carried := self._carried.pop(id, None):
            if withdraw:
                self._feeder.withdraw(carried.job)
            carried.feeding.cancel()
            carried.dropped.set()

    def dropped(self, caller: str, id: str) -> asyncio.Event | None:
        """If the job is carried here: set when it ends, or passes to another front door."""
        carried = self._carried.get(id)
        return carried.dropped if carried and carried.job.caller == caller else None

    async def _keep(self) -> None:
        renew_at = 0.0
        while True:
            self._news.clear()
            try:
                if time.monotonic() >= renew_at:
                    renew_at = time.monotonic() + _RENEW_SECONDS
                    await self._renew()
                    await self._adopt(until=renew_at)
                if await self._save(until=renew_at + _RENEW_SECONDS):
                    self._news.set()
            except Exception as error:
                # The queue reports an outage. Results wait here until it is over.
                if not isinstance(error, Unavailable):
                    log.exception("jobs could not be saved; trying on")
                await asyncio.sleep(_RENEW_SECONDS)
            await asyncio.sleep(_GATHER_SECONDS)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(renew_at - time.monotonic()):
                    await self._news.wait()

    async def _renew(self) -> None:
        carried = list(self._carried.values())
        standings = await self._store.renew([each.job for each in carried])
        for each, standing in zip(carried, standings, strict=True):
            await self._heed(each, standing)

    async def _adopt(self, until: float) -> None:
        # In an upgrade, the front door whose workers have gone must leave the jobs to the others.
        while self._dispatcher.health().slots and (job := await self._store.adopt()):
            log.info("carrying on a job", extra={"job_id": job.id, "done": len(job.results)})
            self.carry(job)
            if time.monotonic() > until:
                break

    async def _save(self, until: float = float("inf")) -> bool:
        """Some of each job's new results. Returns whether there were any."""
        behind = [each for each in self._carried.values() if each.saved < len(each.job.results)]
        for each in behind:
            some = each.job.results[each.saved : each.saved + _RESULTS_PER_SAVE]
            await self._heed(each, await self._store.append(each.job, each.saved, some))
            if time.monotonic() > until:
                break
        return bool(behind)

    async def _heed(self, carried: _Carried, standing: Standing) -> None:
        job = carried.job
        if self._carried.get(job.id) is not carried:
            return
        if standing == "missing":
            log.warning("putting back a job that Redis lost", extra={"job_id": job.id})
            await self._store.restore(job)
            carried.saved = 0
        elif standing == "revoked" or standing == job.total:
            self.drop(job.id, withdraw=True)
        else:
            carried.saved = standing  # fewer than before, if Redis went back to an older copy


def _in_background(work: Coroutine[None, None, None]) -> asyncio.Task[None]:
    """Without the context of the request that started it, whose id would be on all its log lines."""
    return asyncio.create_task(work, context=contextvars.Context())
