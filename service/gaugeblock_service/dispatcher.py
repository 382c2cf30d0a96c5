"""The one way in: validates, joins equal submissions, caches, admits and keeps deadlines."""

import asyncio
import contextlib
import dataclasses
import time
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator, Collection, Mapping, Sequence

from cachetools import TTLCache

from gaugeblock import Result, Unavailable
from gaugeblock.limits import MIB
from gaugeblock_service.intake import Asker, Intake, Order
from gaugeblock_service.metrics import Metrics
from gaugeblock_service.queues.base import Delivery, Health, Queue, Ticket
from gaugeblock_service.settings import Settings
from gaugeblock_workers.jobs import LANES, Lane

_MOST_QUEUED_BYTES = 512 * MIB
_HEALTH_CHECK_SECONDS = 0.5


class QueueFull(Unavailable):
    pass


@dataclasses.dataclass(eq=False)
class Admission:
    """One request's submissions, from when they are accepted until each has a result."""

    size: int
    caller: str
    since: float = dataclasses.field(default_factory=time.monotonic)
    ready: deque[tuple[int, Result]] = dataclasses.field(default_factory=deque)
    waiting: dict[Lane, dict[str, list[Asker]]] = dataclasses.field(default_factory=lambda: defaultdict(dict))
    news: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)


@dataclasses.dataclass(slots=True)
class _Flight:
    """A job in the queue. It goes on when its requests give up, so that a retry can collect it."""

    lane: Lane
    size: int
    since: float
    admissions: set[Admission]


class Dispatcher:
    """Belongs to the event loop that it is first used on."""

    def __init__(self, queue: Queue, settings: Settings) -> None:
        self.queue = queue
        self.settings = settings
        self.metrics = Metrics(self.health)
        self._flights: dict[str, _Flight] = {}
        self._jobs, self._bytes = Counter[Lane](), Counter[Lane]()
        # With reuse off, these hold only verdicts that nobody has collected yet. One for each lane, or a
        # flood of cheap round trips would push out the dear CAD verdicts.
        self._verdicts: dict[Lane, TTLCache[str, str]] = {
            lane: TTLCache(settings.cache_size, settings.cache_ttl) for lane in LANES
        }
        self._loop: asyncio.AbstractEventLoop
        queue.deliver = self._deliver

    def health(self) -> Health:
        health = self.queue.health()
        depth = {lane: max(self._jobs[lane], health.depth.get(lane, 0)) for lane in LANES}
        return dataclasses.replace(health, depth=depth)

    async def admit(
        self, submissions: Sequence[object], caller: str = "", references: Mapping[str, object] | None = None
    ) -> Admission:
        """Raises QueueFull, having queued nothing."""
        self._loop = asyncio.get_running_loop()
        intake = Intake(self.settings.limits, self.queue.health(), references)
        entries = await asyncio.to_thread(lambda: [intake.read(*entry) for entry in enumerate(submissions)])

        orders = [entry for entry in entries if isinstance(entry, Order)]
        known = {
            order.ticket.key: verdict
            for order in orders
            if (verdict := self._verdicts[order.lane].get(order.ticket.key))
        }
        new: dict[Lane, dict[str, Ticket]] = defaultdict(dict)
        for order in orders:
            if order.ticket.key not in known and order.ticket.key not in self._flights:
                new[order.lane][order.ticket.key] = order.ticket
        sizes = {lane: _sizes(tickets.values()) for lane, tickets in new.items()}
        for lane in new:
            self._check_room(lane, sizes[lane].values())

        admission = Admission(len(entries), caller)
        for index, entry in enumerate(entries):
            if isinstance(entry, Result):
                admission.ready.append((index, entry))
            elif verdict := known.get(entry.ticket.key):
                admission.ready.append((index, self._reuse(entry, verdict)))
            else:
                self._board(admission, entry, sizes)
        for lane, tickets in new.items():
            self.queue.submit(lane, list(tickets.values()))
        return admission

    async def stream(
        self, admission: Admission, *, patient: bool
    ) -> AsyncGenerator[list[tuple[int, Result]]]:
        """Indexed results as they come. If `patient`, max_wait runs only while the queue stalls."""
        try:
            while admission.ready or any(admission.waiting.values()):
                if admission.ready:
                    results = [admission.ready.popleft() for _ in range(min(len(admission.ready), 256))]
                    for _, result in results:
                        self.metrics.count(result, admission.caller)
                    yield results
                elif (patience := self._give_up_where_due(admission, patient)) > 0:
                    admission.news.clear()
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(patience):
                            await admission.news.wait()
        finally:
            for lane in LANES:
                self._give_up(admission, lane, "the caller left")

    async def collect(self, admission: Admission, *, patient: bool = False) -> list[Result]:
        """Results in input order."""
        results: dict[int, Result] = {}
        async with contextlib.aclosing(self.stream(admission, patient=patient)) as stream:
            async for some in stream:
                results.update(some)
        return [results[index] for index in range(admission.size)]

    def _check_room(self, lane: Lane, sizes: Collection[int]) -> None:
        """An empty queue takes any batch, or one larger than the limit could never be scored."""
        depth = self.health().depth[lane]
        size = self._bytes[lane] + sum(sizes)
        if depth and (depth + len(sizes) > self.settings.max_queued or size > _MOST_QUEUED_BYTES):
            raise QueueFull(f"the {lane} queue is full, with {depth} jobs in it")

    def _reuse(self, order: Order, verdict: str) -> Result:
        result = Result.model_validate_json(verdict)
        if self.settings.cache:
            result.timing.run_ms = 0.0
        else:
            self._verdicts[order.lane].pop(order.ticket.key, None)
        return order.asker.scored(result, cached=self.settings.cache)

    def _board(self, admission: Admission, order: Order, sizes: dict[Lane, dict[str, int]]) -> None:
        key = order.ticket.key
        if key in self._flights:
            self.metrics.joins.inc()
        else:
            self._flights[key] = _Flight(order.lane, sizes[order.lane][key], admission.since, set())
            self._jobs[order.lane] += 1
            self._bytes[order.lane] += sizes[order.lane][key]
        self._flights[key].admissions.add(admission)
        admission.waiting[order.lane].setdefault(key, []).append(order.asker)

    def _give_up_where_due(self, admission: Admission, patient: bool) -> float:
        """Returns the seconds until it should be asked again."""
        patience, health = _HEALTH_CHECK_SECONDS, self.queue.health()
        for lane in [lane for lane, waiting in admission.waiting.items() if waiting]:
            since = max(admission.since, self.queue.advanced_at[lane] if patient else 0)
            left = since + self.settings.max_wait - time.monotonic()
            late = f"not scored within {self.settings.max_wait:g} s; the job goes on, and a retry collects it"
            if trouble := health.trouble(lane) or (left <= 0 and late):
                self._give_up(admission, lane, trouble)
                left = 0
            patience = min(patience, left)
        return patience

    def _give_up(self, admission: Admission, lane: Lane, why: str) -> None:
        for key, askers in admission.waiting.pop(lane, {}).items():
            self._flights[key].admissions.discard(admission)
            admission.ready.extend((asker.index, asker.unavailable(why)) for asker in askers)

    def _deliver(self, deliveries: list[Delivery]) -> None:
        if deliveries:
            with contextlib.suppress(RuntimeError):  # the loop has closed, so nobody is waiting
                self._loop.call_soon_threadsafe(self._land, deliveries)

    def _land(self, deliveries: list[Delivery]) -> None:
        for key, verdict, trouble, reused in deliveries:
            flight = self._flights.pop(key)
            self._jobs[flight.lane] -= 1
            self._bytes[flight.lane] -= flight.size
            result = Result.model_validate_json(verdict) if verdict else None
            if result and reused:
                result.timing.run_ms = 0.0
            elif result:
                elapsed_ms = (time.monotonic() - flight.since) * 1000
                result.timing.queued_ms = round(max(0.0, elapsed_ms - result.timing.run_ms), 3)
                self.metrics.time(result)
            if verdict and (self.settings.cache or not flight.admissions):
                self._verdicts[flight.lane][key] = verdict
            for admission in flight.admissions:
                admission.ready.extend(
                    (
                        asker.index,
                        asker.scored(result, cached=reused) if result else asker.unavailable(trouble),
                    )
                    for asker in admission.waiting[flight.lane].pop(key)
                )
                admission.news.set()


def _sizes(tickets: Collection[Ticket]) -> dict[str, int]:
    """The bytes that each job holds on to. A reference counts for the last of the jobs that share it."""
    sizes = {ticket.key: len(ticket.job) for ticket in tickets}
    last = {id(ticket.reference): (ticket.key, ticket.reference) for ticket in tickets if ticket.reference}
    for key, reference in last.values():
        sizes[key] += len(reference.text)
    return sizes
