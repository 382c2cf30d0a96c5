"""The queue on Redis. All of its I/O is on threads of its own, never on the event loop."""

import logging
import threading
import time
import uuid
from collections.abc import Callable

import redis
from rq.utils import as_text

from gaugeblock_service.queues.base import Health, JobResult, Queue, QueuedJob, Usage
from gaugeblock_service.queues.room import make_room
from gaugeblock_service.queues.sender import Sender
from gaugeblock_service.settings import Settings
from gaugeblock_workers import broker, redis_faults
from gaugeblock_workers.jobs import LANES, Lane
from gaugeblock_workers.slot import SlotStatus

log = logging.getLogger(__name__)

_HEALTH_SECONDS = 0.5


class RqQueue(Queue):
    name = "rq"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        assert settings.redis_url
        self.connection = self._connection = broker.connect(settings.redis_url.get_secret_value())
        self._door = uuid.uuid4().hex[:12]
        # If this front door dies, its work stays this long for a retry through another.
        self._kept_seconds = max(settings.abandon_after, broker.LEASE_SECONDS)
        self._senders = {
            lane: Sender(lane, self._connection, settings, self._door, self._deliver) for lane in LANES
        }
        self._health = Health(outage="Redis has not answered yet")
        self._refusals: dict[Callable[[], None], redis.ResponseError] = {}
        """For each thread's step, what Redis said if it refused the last one."""
        self._subscribed = threading.Event()
        self._closing = threading.Event()

    def start(self) -> None:
        """Starts even while Redis is down, and is ready once it is back."""
        self._repeat(self._listen)
        self._subscribed.wait(1)
        self._check_health()
        self._repeat(self._watch)
        for sender in self._senders.values():
            self._repeat(sender.step)

    def close(self) -> None:
        self._closing.set()

    def submit(self, lane: Lane, jobs: list[QueuedJob]) -> None:
        self._senders[lane].submit(jobs)

    def withdraw(self, lane: Lane, caller: str, keys: list[str]) -> None:
        self._senders[lane].withdraw(caller, set(keys))

    def health(self) -> Health:
        return self._health

    def _deliver(self, results: list[JobResult]) -> None:
        self.on_results(results)

    def _repeat(self, step: Callable[[], None]) -> None:
        def loop() -> None:
            while not self._closing.is_set():
                try:
                    step()
                    self._refusals.pop(step, None)
                except Exception as error:
                    # The health check reports an outage, and reconciling makes up for what it lost.
                    if isinstance(error, redis.ResponseError):
                        self._refusals[step] = error
                    elif not isinstance(error, redis.RedisError):
                        log.exception("a queue thread failed")
                    self._closing.wait(_HEALTH_SECONDS)

        threading.Thread(target=loop, daemon=True).start()

    def _watch(self) -> None:
        self._closing.wait(_HEALTH_SECONDS)
        self._check_health()

    def _check_health(self) -> None:
        try:
            health, details = self._read_health(), {}
        except redis.RedisError as error:
            health, details = Health(outage=redis_faults.explain(error)), redis_faults.for_log(error)
            # After a failover, its name leads to another.
            self._connection.connection_pool.disconnect(inuse_connections=False)
        if health.outage and health.outage != self._health.outage:
            log.warning("cannot use Redis; trying on", extra={"problem": health.outage, **details})
        elif self._health.outage and not health.outage:
            log.info("Redis is answering")
        self._health = health

    def _read_health(self) -> Health:
        room = make_room(self._connection)
        slots = map(SlotStatus.model_validate_json, broker.read_slots(self._connection)[0])
        ready = [slot for slot in slots if slot.ready]
        counted = self._connection.hgetall(broker.EVENTS_KEY)
        events = {as_text(name): int(count) for name, count in counted.items()}
        events["requeues"] = sum(sender.requeued for sender in self._senders.values())
        usage, depth, cause = {}, {}, redis_faults.FULL if room.full else None
        for lane, sender in self._senders.items():
            sender.slots = sum(slot.lane == lane for slot in ready)
            usage[lane], retries, suspended = sender.lines.survey(self._door, self._kept_seconds)
            for caller, count in sender.unsent().items():
                own = usage[lane].get(caller, Usage())
                usage[lane][caller] = own._replace(queued=own.queued + count)
            depth[lane] = retries + sum(own.queued for own in usage[lane].values())
            cause = redis_faults.SUSPENDED if suspended else cause
        for refusal in self._refusals.copy().values():
            raise refusal.with_traceback(None)
        return Health(ready, depth, events, cause.problem if cause else None, usage)

    def _listen(self) -> None:
        database = broker.database(self._connection)
        lanes = {broker.verdict_channel(lane, database).encode(): lane for lane in LANES}
        with self._connection.pubsub() as subscription:
            subscription.subscribe(*lanes)
            heard = time.monotonic()
            # A connection can die without a word, so a silent one is replaced.
            while not self._closing.is_set() and time.monotonic() - heard < broker.LEASE_SECONDS:
                if not (message := subscription.get_message(timeout=1)):
                    subscription.ping()
                    continue
                heard = time.monotonic()
                if message["type"] == "subscribe":
                    self._refusals.pop(self._listen, None)
                    self._subscribed.set()
                    self._senders[lanes[message["channel"]]].reconcile_soon()
                elif message["type"] == "message" and message["data"]:
                    self.advanced_at[lane := lanes[message["channel"]]] = heard
                    chunk_id, _, verdicts = message["data"].partition(b"\n")
                    self._senders[lane].settle(chunk_id.decode(), verdicts)
