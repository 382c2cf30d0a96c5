"""One worker process: a slot fed by an RQ queue."""

import contextlib
import functools
import logging
import os
import sys
import threading
import uuid
from collections import Counter
from pathlib import Path

import redis
import rq
from pydantic import BaseModel
from redis.client import Pipeline
from rq.exceptions import StopRequested
from rq.executions import Execution
from rq.registry import StartedJobRegistry
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from gaugeblock_workers import broker, logs, redis_faults
from gaugeblock_workers.jobs import Lane
from gaugeblock_workers.kinds import load_job
from gaugeblock_workers.lines import Lines
from gaugeblock_workers.recovery import Sweeper
from gaugeblock_workers.signals import on_stop
from gaugeblock_workers.slot import SandboxMode, SelfTestFailed, Slot, slot_for
from gaugeblock_workers.spot_checks import DISAGREEMENTS, Reuse, ReuseMode

log = logging.getLogger("gaugeblock_workers.rq_worker")

SELF_TEST_EXIT_CODE = 3


class WorkerSettings(BaseModel):
    """Sent on standard input, where other users cannot read the Redis password."""

    lane: Lane
    redis_url: str
    sandbox: SandboxMode
    secrets: list[Path]
    alive_file: Path | None
    log_level: logs.LogLevel
    log_format: logs.LogFormat
    nice: int = 0
    reuse: ReuseMode = "on"
    replacement: bool = False


class SlotWorker(rq.SimpleWorker):
    """Does not fork, since the slot has its own warm builder and its own time limits."""

    def __init__(self, slot: Slot, connection: redis.Redis, stopping: threading.Event) -> None:
        super().__init__(
            [broker.queue_for(slot.status.lane, connection)],
            connection=connection,
            job_class=broker.ChunkJob,
            serializer=JSONSerializer,
            worker_ttl=16,  # RQ then waits a second at a time for work
            log_job_description=False,
        )
        self._slot = slot
        self._stopping = stopping
        self._lines = Lines(slot.status.lane, connection)
        self._in_hand: tuple[broker.ChunkJob, Execution] | None = None
        self._last_caller: str | None = None
        self._verdicts = ""
        self._keeping: broker.Keeping | None = None

    def keep_lease(self) -> None:
        if in_hand := self._in_hand:
            self.maintain_heartbeats(*in_hand)
            self._lines.charge(self.name, in_hand[0].caller)

    def get_heartbeat_ttl(self, job: rq.job.Job, working_time: float = 0.0) -> int:
        return broker.LEASE_SECONDS

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """One exchange with Redis after each job, where RQ's has three."""
        if pipeline is not None:
            super().heartbeat(timeout, pipeline)
            return
        # The pulse reports an outage, without RQ's traceback.
        with contextlib.suppress(redis.RedisError), self.connection.pipeline(transaction=False) as own:
            super().heartbeat(timeout, own)
            own.execute()

    def handle_execution_ended(self, job: rq.job.Job, queue: rq.Queue, heartbeat_ttl: int) -> None:
        """Without RQ's last heartbeat for the job, which only covers callbacks."""
        job.ended_at = rq.utils.now()

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[rq.job.Job, rq.Queue] | None:
        """Unlike RQ's, takes turns between callers, heeds a stop, and mends the slot between waits."""
        with contextlib.suppress(redis.RedisError):
            while not self._stopping.is_set():
                self._slot.mend()
                warm = self._last_caller if self._slot.status.reuse else None
                if job := self._lines.take(self.name, warm, timeout or self.dequeue_timeout):
                    return job, self.queues[0]
                self.set_state(WorkerStatus.IDLE)
                self.heartbeat()
        return None

    def execute_job(self, job: rq.job.Job, queue: rq.Queue) -> None:
        assert isinstance(job, broker.ChunkJob)
        job.score, self._last_caller = self._score, job.caller
        try:
            job.redis_server_version = self.queues[0].get_redis_server_version()
            if job.worker_name:
                # Not left to the next pulse, which this job may keep from ever coming.
                self.connection.hincrby(broker.EVENTS_KEY, "job_retries")
            self._in_hand = job, self.prepare_execution(job)
            if not self.perform_job(job, queue, self._in_hand[1]):
                self._lines.release(self.name, job.caller)
        except redis.RedisError as error:
            raise StopRequested from error  # a sweeper puts the job back, and this worker connects anew
        finally:
            self._in_hand = None

    def handle_job_success(
        self, job: rq.job.Job, queue: rq.Queue, started_job_registry: StartedJobRegistry, execution: Execution
    ) -> None:
        """Works even when Redis is full, which refuses any transaction."""
        assert isinstance(job, broker.ChunkJob)
        self._lines.finish(self.name, job, self._verdicts, self._keeping)
        with contextlib.suppress(redis.RedisError), self.connection.pipeline(transaction=False) as pipeline:
            self.cleanup_execution(job, pipeline, execution)
            self.increment_successful_job_count(pipeline)
            pipeline.execute()

    def _score(self, chunk: broker.ChunkJob, jobs: list[str], keeping: broker.Keeping | None) -> None:
        fetch = functools.partial(broker.fetch_reference, self.connection)
        try:
            results = [self._slot.run(load_job(job), fetch, chunk.caller) for job in jobs]
        except broker.ReferenceGone:
            # A front door that still wants the job will find it missing, and send both again.
            log.info("dropped a job whose reference is gone", extra={"job": chunk.id})
            self._verdicts, self._keeping = "", None
            return
        self._verdicts = "\n".join(result.model_dump_json() for result in results)
        # Redis's verdicts are bounded only in number, so those with a drawing are left to the front door.
        lasting = all(result.status != "unavailable" and not result.drawing for result in results)
        self._keeping = keeping if lasting else None

    def run_maintenance_tasks(self) -> None:
        """The sweeper does this from the pulse, so that it happens while the worker is busy too."""

    def check_for_suspension(self, burst: bool) -> None:
        """The lines give out nothing while workers are suspended. RQ's own wait would not heed a stop."""

    def subscribe(self) -> None:
        """RQ's remote commands act on a forked work horse, and there is none."""

    def _install_signal_handlers(self) -> None:
        """The process has its own, which outlive any one connection."""


class WorkerProcess:
    def __init__(
        self, slot: Slot, settings: WorkerSettings, stopping: threading.Event, reuse: Reuse | None = None
    ) -> None:
        self._slot = slot
        self._reuse = reuse or Reuse(settings.reuse)
        self._redis_url = settings.redis_url
        self._alive_file = settings.alive_file if settings.lane == "program" else None
        self._stopping = stopping
        self._finished = threading.Event()
        self._worker: SlotWorker | None = None

    def run(self) -> None:
        """Work until told to stop. The slot stays warm through any Redis outage."""
        log.info("worker ready", extra={"lane": self._slot.status.lane, "pid": os.getpid()})
        pulse = threading.Thread(target=self._pulse, daemon=True)
        pulse.start()
        try:
            while not self._stopping.is_set():
                self._slot.mend()
                with contextlib.suppress(redis.RedisError), broker.connect(self._redis_url) as connection:
                    broker.try_publishing(connection, self._slot.status.lane)
                    self._worker = SlotWorker(self._slot, connection, self._stopping)
                    self._worker.work(logging_level="WARNING")
                self._stopping.wait(0.5)
        finally:
            self._finished.set()
            pulse.join()

    def _pulse(self) -> None:
        name, connection = uuid.uuid4().hex, broker.connect(self._redis_url)
        sweeper, reported, reachable = Sweeper(connection), Counter[str](), True
        while True:
            try:
                self._report(connection, name, reported)
                if self._worker:
                    self._worker.keep_lease()
                if reachable:  # after an outage, the others first get a pulse in which to renew their leases
                    sweeper.sweep()
                if self._alive_file and self._slot.status.ready:
                    self._alive_file.touch()
                reachable = True
            except redis.RedisError as error:
                if reachable:
                    log.warning("cannot use Redis; trying on", extra=redis_faults.for_log(error))
                reachable = False
                connection.connection_pool.disconnect()  # after a failover, its name leads to another
            except Exception:
                log.exception("a pulse failed")
            if self._finished.wait(broker.PULSE_SECONDS):
                break
        with contextlib.suppress(redis.RedisError):
            connection.hdel(broker.SLOTS_KEY, name)

    def _report(self, connection: redis.Redis, name: str, reported: Counter[str]) -> None:
        broker.try_publishing(connection, self._slot.status.lane)
        now, _ = connection.time()
        news = self._slot.events.copy() - reported
        with connection.pipeline() as pipeline:
            pipeline.hset(broker.SLOTS_KEY, name, f"{now} {self._slot.status.model_dump_json()}")
            for event, count in news.items():
                pipeline.hincrby(broker.EVENTS_KEY, event, count)
            if news[DISAGREEMENTS]:
                pipeline.set(broker.REUSE_OFF_KEY, now)
            pipeline.exists(broker.REUSE_OFF_KEY)
            *_, turned_off = pipeline.execute()
        reported.update(news)
        if turned_off and self._reuse.on:
            log.warning("reuse is off, since a slot saw it disagree", extra={"key": broker.REUSE_OFF_KEY})
            self._reuse.on = False


def main() -> None:
    stopping = threading.Event()

    def stop_with_supervisor() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        stopping.set()

    # The supervisor stops its workers by closing their input, so they also stop if it is killed.
    settings = WorkerSettings.model_validate_json(sys.stdin.readline())
    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    # From a thread, since the handler may have interrupted a holder of the event's lock.
    on_stop(lambda *_: threading.Thread(target=stopping.set).start())
    logs.configure(settings.log_level, settings.log_format)

    reuse = Reuse(settings.reuse)
    with contextlib.closing(
        slot_for(settings.lane, settings.sandbox, settings.secrets, settings.nice, reuse)
    ) as slot:
        slot.events["worker_restarts"] += settings.replacement
        exit_code = SELF_TEST_EXIT_CODE
        try:
            slot.mend()
            exit_code = 1  # it did start once, so a replacement is worth trying
            WorkerProcess(slot, settings, stopping, reuse).run()
        except SelfTestFailed as failure:
            print(f"gaugeblock worker: {failure}", file=sys.stderr)
            sys.exit(exit_code)


if __name__ == "__main__":
    main()
