"""Getting a job's items scored, through outages and full queues."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Callable

from gaugeblock_service.dispatcher import Batch, Dispatcher, QueueFull
from gaugeblock_service.jobs import contents
from gaugeblock_service.jobs.store import LeasedJob
from gaugeblock_workers.broker import GIVEN_UP_SECONDS
from gaugeblock_workers.jobs import Lane

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.5
_SMALL_LOT = 256


class Feeder:
    def __init__(self, dispatcher: Dispatcher, on_results: Callable[[], None]) -> None:
        self._dispatcher, self._on_results = dispatcher, on_results
        # Redis remembers a failure for a while, and to hear of it again is no repeat.
        self._failure_seconds = GIVEN_UP_SECONDS if dispatcher.queue.connection else 0
        self._batches = defaultdict[LeasedJob, set[Batch]](set)
        # Parsed, a body can take several times its size, so few are at any time. A caller's jobs also
        # enter a full queue in the order that they came.
        self._sorting = asyncio.Lock()
        self._turns = defaultdict[tuple[str, Lane | None], asyncio.Lock](asyncio.Lock)

    async def feed(self, job: LeasedJob) -> None:
        """Adds to its results until it has them all."""
        try:
            while len(job.results) < job.total:
                try:
                    async with self._sorting:
                        lanes = await asyncio.to_thread(contents.unfinished, job)
                    async with asyncio.TaskGroup() as group:
                        for lane, indexes in lanes.items():
                            group.create_task(self._feed_lane(job, lane, indexes))
                except Exception:
                    log.exception("a job could not be fed; trying on", extra={"job_id": job.id})
                    await asyncio.sleep(10 * _PAUSE_SECONDS)
        finally:
            self._batches.pop(job, None)

    def withdraw(self, job: LeasedJob) -> None:
        """Takes what nobody else awaits out of the queue."""
        for batch in self._batches.pop(job, ()):
            self._dispatcher.withdraw(batch)

    async def _feed_lane(self, job: LeasedJob, lane: Lane | None, left: list[int]) -> None:
        failed_before = set[int]()
        while left:
            while lane and self._dispatcher.health().trouble(lane):  # noqa: ASYNC110
                await asyncio.sleep(_PAUSE_SECONDS)
            slots = self._ready_slots(lane)
            batch = await self._admit(job, lane, left)
            delayed, failed = await self._collect(job, batch, left)
            left = left[batch.size :]
            if delayed or failed:
                await asyncio.sleep(_PAUSE_SECONDS)
            # A broken slot fails its self-test and leaves, and then its failure says nothing of the item.
            if self._ready_slots(lane) >= slots:
                job.results += [failed.pop(index) for index in sorted(failed_before & failed.keys())]
                self._on_results()
                failed_before.update(failed)
            if failed:
                await asyncio.sleep(self._failure_seconds)
            left = sorted([*delayed, *failed]) + left

    def _ready_slots(self, lane: Lane | None) -> int:
        return len(self._dispatcher.health().slots_for(lane)) if lane else 0

    async def _admit(self, job: LeasedJob, lane: Lane | None, left: list[int]) -> Batch:
        """As many of the first as there is room for."""
        async with self._turns[job.caller, lane]:
            items, references = await asyncio.to_thread(contents.unpack, job)
            lot = [items[index] for index in left[: max(1, self._dispatcher.settings.max_queued // 2)]]
            while True:
                with contextlib.suppress(QueueFull):
                    return await self._dispatcher.admit(lot, job.caller, references)
                # A large lot might wait for ever while small requests take each place that comes free.
                del lot[max(_SMALL_LOT, len(lot) // 2) :]
                await asyncio.sleep(_PAUSE_SECONDS)

    async def _collect(
        self, job: LeasedJob, batch: Batch, indexes: list[int]
    ) -> tuple[list[int], dict[int, bytes]]:
        """Returns the items that an outage or a stall delayed, and the results of those that we failed on."""
        delayed, failed = [], {}
        self._batches[job].add(batch)
        async with contextlib.aclosing(self._dispatcher.stream(batch, patient=True)) as stream:
            async for some in stream:
                for place, result in some:
                    index = indexes[place]
                    if result.status != "unavailable":
                        job.results.append(contents.indexed(index, result))
                    elif place in batch.faulted:
                        failed[index] = contents.indexed(index, result)
                    else:
                        delayed.append(index)
                self._on_results()
        self._batches[job].discard(batch)
        return delayed, failed
