"""The one way in: validates, joins equal submissions, caches, admits and keeps deadlines."""

import asyncio
import contextlib
import dataclasses
import itertools
import logging
import math
import time
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import TypeAlias

from cachetools import TTLCache
from pydantic import ValidationError

from gaugeblock import Result
from gaugeblock.fields import BaseSubmission
from gaugeblock.limits import MIB
from gaugeblock_service.allowances import Allowances, job_sizes
from gaugeblock_service.allowances import QueueFull as QueueFull
from gaugeblock_service.intake import Intake, Item, PendingItem, held_bytes, submission_bytes
from gaugeblock_service.metrics import Metrics
from gaugeblock_service.queues.base import STOPPING, Health, JobResult, Queue, QueuedJob, Usage
from gaugeblock_service.settings import Settings
from gaugeblock_workers.jobs import LANES, Lane
from gaugeblock_workers.kinds import JUDGES
from gaugeblock_workers.slot import SCORING_FAILED

log = logging.getLogger(__name__)

_MOST_DRAWN_BYTES = 64 * MIB
_HEALTH_CHECK_SECONDS = _ABANDON_CHECK_SECONDS = 0.5


Watcher: TypeAlias = Callable[[str, BaseSubmission | None, Result], None]
"""Takes the caller, the submission (None if it is invalid), and the result."""


@dataclasses.dataclass(eq=False)
class Batch:
    """One request's submissions, from when they are accepted until each has a result."""

    size: int
    caller: str
    since: float = dataclasses.field(default_factory=time.monotonic)
    ready: deque[tuple[int, Result]] = dataclasses.field(default_factory=deque)
    waiting: dict[Lane, dict[str, list[Item]]] = dataclasses.field(default_factory=lambda: defaultdict(dict))
    news: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)
    max_wait: float = math.inf
    release: Callable[[], object] = lambda: None
    """Stops counting its memory."""
    faulted: set[int] = dataclasses.field(default_factory=set)
    """The items that are `unavailable` since our fault repeated on healthy workers. A retry mends others."""
    watched: bool = True
    submissions: dict[int, BaseSubmission] = dataclasses.field(default_factory=dict)
    """Held only for watchers."""
    left: list[str] = dataclasses.field(default_factory=list)
    """The keys of the jobs that it gave up on."""


@dataclasses.dataclass(slots=True)
class _SharedJob:
    """A job in the queue. It stays a while when its requests give up, so that a retry can collect it."""

    lane: Lane
    since: float
    batches: set[Batch]
    callers: set[str]
    """In whose lines it waits."""
    drawing: bool


class Dispatcher:
    """Belongs to the event loop that it is first used on."""

    def __init__(self, queue: Queue, settings: Settings) -> None:
        self.queue = queue
        self.settings = settings
        self.metrics = Metrics(self.health)
        self.watchers: list[Watcher] = []
        """Called on the event loop with each result that is handed out, so they must be quick."""
        self._jobs: dict[str, _SharedJob] = {}
        self._depth = Counter[Lane]()
        self._allowances = Allowances(settings)
        self._unawaited: dict[tuple[str, str], float] = {}
        """When each caller's job is to leave its line, soonest first."""
        self._abandoning: asyncio.TimerHandle | None = None
        self._stopping = False
        # With reuse off, these hold only verdicts that nobody has collected yet. One for each lane, or a
        # flood of cheap texts would push out the dear verdicts of programs.
        self._verdicts: dict[Lane, TTLCache[str, str]] = {
            lane: TTLCache(settings.cache_size, settings.cache_ttl) for lane in LANES
        }
        # Bounded by size, and apart, since a drawing is many times as large as a verdict.
        self._drawn: TTLCache[str, str] = TTLCache(_MOST_DRAWN_BYTES, settings.cache_ttl, getsizeof=len)
        self._loop: asyncio.AbstractEventLoop
        queue.on_results = self._on_results

    def health(self) -> Health:
        health = self.queue.health()
        depth = {lane: max(self._depth[lane], health.depth.get(lane, 0)) for lane in LANES}
        return dataclasses.replace(health, depth=depth)

    async def admit(
        self,
        submissions: Sequence[object],
        caller: str = "",
        references: Mapping[str, object] | None = None,
        max_wait: float = math.inf,
        *,
        watched: bool = True,
    ) -> Batch:
        """Raises QueueFull, having queued nothing. `max_wait` can only shorten the setting of that name."""
        self._loop = asyncio.get_running_loop()
        watched = watched and bool(self.watchers)
        entries, parsed, held = await asyncio.to_thread(self._read, submissions, references, watched)

        pending = [entry for entry in entries if isinstance(entry, PendingItem)]
        known = {
            each.job.key: verdict
            for each in pending
            if (verdict := self._cache(each.lane, each.drawing).get(each.job.key))
        }
        # Results that need no work take memory too, until they are sent.
        new: dict[Lane, dict[str, QueuedJob]] = {each.lane: {} for each in pending} or {"text": {}}
        for each in pending:
            own = self._allowances.accounts[each.lane, caller].sizes
            if each.job.key not in known and each.job.key not in own:
                new[each.lane][each.job.key] = each.job._replace(caller=caller)
        sizes = {lane: job_sizes(jobs.values()) for lane, jobs in new.items()}
        for lane in new:
            queued = self.queue.health().usage.get(lane, {}).get(caller, Usage()).queued
            self._allowances.check(lane, caller, len(new[lane]), held + sum(sizes[lane].values()), queued)

        max_wait = min(max_wait, self.settings.max_wait)
        batch = Batch(len(entries), caller, max_wait=max_wait, watched=watched, submissions=parsed)
        # Also when it is dropped, since a caller may leave before its results are ever asked for.
        batch.release = weakref.finalize(batch, self._allowances.hold(new, caller, held))
        for index, entry in enumerate(entries):
            if isinstance(entry, Result):
                batch.ready.append((index, entry))
            elif verdict := known.get(entry.job.key):
                batch.ready.append((index, self._reuse(entry, verdict)))
            else:
                self._await(batch, entry)
        for lane, jobs in new.items():
            if jobs:
                self._allowances.accounts[lane, caller].add(sizes[lane])
                self.queue.submit(lane, list(jobs.values()))
        return batch

    async def stream(self, batch: Batch, *, patient: bool) -> AsyncGenerator[list[tuple[int, Result]]]:
        """Indexed results as they come. If `patient`, max_wait runs only while the queue stalls."""
        try:
            while batch.ready or any(batch.waiting.values()):
                if batch.ready:
                    results = [batch.ready.popleft() for _ in range(min(len(batch.ready), 256))]
                    for index, result in results:
                        self._announce(batch, index, result)
                    yield results
                elif (patience := self._give_up_where_due(batch, patient)) > 0:
                    batch.news.clear()
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(patience):
                            await batch.news.wait()
        finally:
            for lane in LANES:
                self._give_up(batch, lane, "the caller left")
            batch.release()

    async def collect(self, batch: Batch, *, patient: bool = False) -> list[Result]:
        """Results in input order."""
        results: dict[int, Result] = {}
        async with contextlib.aclosing(self.stream(batch, patient=patient)) as stream:
            async for some in stream:
                results.update(some)
        return [results[index] for index in range(batch.size)]

    def withdraw(self, batch: Batch) -> None:
        """Its unfinished items become `unavailable`, and work that nobody else awaits leaves the queue."""
        for lane in LANES:
            self._give_up(batch, lane, "the work was withdrawn")
        left, batch.left = batch.left, []
        self._take_out([(batch.caller, key) for key in left if (batch.caller, key) in self._unawaited])
        batch.news.set()

    def stop(self) -> None:
        """From now on no stream is patient, so each ends within max_wait of its start."""
        self._stopping = True

    def _announce(self, batch: Batch, index: int, result: Result) -> None:
        self.metrics.count(result, batch.caller)
        submission = batch.submissions.pop(index, None)
        for watcher in self.watchers if batch.watched else ():
            try:
                watcher(batch.caller, submission, result)
            except Exception:
                log.exception("a watcher failed")

    def _read(
        self, submissions: Sequence[object], references: Mapping[str, object] | None, watched: bool
    ) -> tuple[list[PendingItem | Result], dict[int, BaseSubmission], int]:
        intake = Intake(self.settings.limits, self.queue.health(), references)
        entries = [intake.read(index, raw) for index, raw in enumerate(submissions)]
        parsed = intake.submissions if watched else {}
        return entries, parsed, sum(map(held_bytes, entries)) + sum(map(submission_bytes, parsed.values()))

    def _cache(self, lane: Lane, drawing: bool) -> TTLCache[str, str]:
        return self._drawn if drawing else self._verdicts[lane]

    def _reuse(self, pending: PendingItem, verdict: str) -> Result:
        result = Result.model_validate_json(verdict)
        if self.settings.cache:
            result.timing.run_ms = 0.0
        else:
            self._cache(pending.lane, pending.drawing).pop(pending.job.key, None)
        return pending.item.scored(result, cached=self.settings.cache)

    def _await(self, batch: Batch, pending: PendingItem) -> None:
        key, lane = pending.job.key, pending.lane
        if key in self._jobs:
            self.metrics.joins.inc()
        else:
            self._jobs[key] = _SharedJob(lane, batch.since, set(), set(), pending.drawing)
            self._depth[lane] += 1
        self._jobs[key].batches.add(batch)
        self._jobs[key].callers.add(batch.caller)
        self._unawaited.pop((batch.caller, key), None)
        batch.waiting[lane].setdefault(key, []).append(pending.item)

    def _give_up_where_due(self, batch: Batch, patient: bool) -> float:
        """Returns the seconds until it should be asked again."""
        patience, health = _HEALTH_CHECK_SECONDS, self.queue.health()
        setting = " (max_wait)" * (batch.max_wait == self.settings.max_wait)
        late = f"not scored within {batch.max_wait:g} s{setting}; the job goes on, and a retry collects it"
        if self._stopping:
            patient, late = False, STOPPING
        for lane in [lane for lane, waiting in batch.waiting.items() if waiting]:
            since = max(batch.since, self.queue.advanced_at[lane] if patient else 0)
            left = since + batch.max_wait - time.monotonic()
            if trouble := health.trouble(lane) or (left <= 0 and late):
                self._give_up(batch, lane, trouble)
                left = 0
            patience = min(patience, left)
        return patience

    def _give_up(self, batch: Batch, lane: Lane, why: str) -> None:
        for key, items in batch.waiting.pop(lane, {}).items():
            (others := self._jobs[key].batches).discard(batch)
            if not any(other.caller == batch.caller for other in others):
                self._unawaited[batch.caller, key] = time.monotonic() + self.settings.abandon_after
            batch.left.append(key)
            batch.ready.extend((item.index, item.unavailable(why)) for item in items)
        if self._unawaited and not self._abandoning:
            self._abandoning = self._loop.call_later(_ABANDON_CHECK_SECONDS, self._abandon)

    def _abandon(self) -> None:
        now = time.monotonic()
        self._take_out(list(itertools.takewhile(lambda job: self._unawaited[job] <= now, self._unawaited)))
        again = self._unawaited and self._loop.call_later(_ABANDON_CHECK_SECONDS, self._abandon)
        self._abandoning = again or None

    def _take_out(self, unawaited: list[tuple[str, str]]) -> None:
        lines = defaultdict[tuple[Lane, str], list[str]](list)
        for caller, key in unawaited:
            job = self._jobs[key]
            self._forget(job, caller, key)
            lines[job.lane, caller].append(key)
        for (lane, caller), keys in lines.items():
            self.metrics.withdrawn.labels(caller).inc(len(keys))
            self.queue.withdraw(lane, caller, keys)

    def _forget(self, job: _SharedJob, caller: str, key: str) -> None:
        self._unawaited.pop((caller, key), None)
        self._allowances.accounts[job.lane, caller].remove(key)
        job.callers.remove(caller)
        if not job.callers:
            del self._jobs[key]
            self._depth[job.lane] -= 1

    def _on_results(self, results: list[JobResult]) -> None:
        if results:
            with contextlib.suppress(RuntimeError):  # the loop has closed, so nobody is waiting
                self._loop.call_soon_threadsafe(self._finish, results)

    def _finish(self, results: list[JobResult]) -> None:
        for finished in results:
            if not (job := self._jobs.get(finished.key)):
                self._keep_for_later(finished)
                continue
            for caller in list(job.callers):
                self._forget(job, caller, finished.key)
            result = _parsed(finished)
            if result and finished.reused:
                result.timing.run_ms = 0.0
            elif result:
                elapsed_ms = (time.monotonic() - job.since) * 1000
                result.timing.queued_ms = round(max(0.0, elapsed_ms - result.timing.run_ms), 3)
                self.metrics.time(result)
            worth_keeping = result and result.status != "unavailable"
            if finished.verdict and worth_keeping and (self.settings.cache or not job.batches):
                self._cache(job.lane, job.drawing)[finished.key] = finished.verdict
            trouble = finished.trouble or SCORING_FAILED
            for batch in job.batches:
                for item in batch.waiting[job.lane].pop(finished.key):
                    own = item.scored(result, cached=finished.reused) if result else item.unavailable(trouble)
                    batch.ready.append((item.index, own))
                    if own.status == "unavailable" and not finished.outage:
                        batch.faulted.add(item.index)
                batch.news.set()

    def _keep_for_later(self, finished: JobResult) -> None:
        """A program that was withdrawn while it ran. A text is cheaper to score again."""
        result = _parsed(finished)
        if finished.verdict and result and result.status != "unavailable" and _runs_a_program(result):
            self._cache("program", bool(result.drawing))[finished.key] = finished.verdict


def _runs_a_program(result: Result) -> bool:
    return JUDGES[str(result.kind)].job.lane == "program"


def _parsed(finished: JobResult) -> Result | None:
    try:
        return Result.model_validate_json(finished.verdict) if finished.verdict else None
    except ValidationError:
        log.error("a verdict cannot be read", extra={"job": finished.key})
        return None
