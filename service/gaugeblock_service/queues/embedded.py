"""The queue that needs no Redis: a thread for each slot, in this process."""

import logging
import queue
import threading
import time
from collections import Counter
from concurrent.futures import Future, as_completed

from gaugeblock_service.queues.base import CHUNK_JOBS, STOPPING, Health, JobResult, Queue, QueuedJob
from gaugeblock_service.settings import Settings
from gaugeblock_workers.jobs import LANES, Lane
from gaugeblock_workers.kinds import load_job
from gaugeblock_workers.sandbox.faults import Fault
from gaugeblock_workers.slot import SCORING_FAILED, ProgramSlot, SelfTestFailed, Slot, TextSlot
from gaugeblock_workers.spot_checks import Reuse

log = logging.getLogger(__name__)

_IDLE_CHECK_SECONDS, _RESTART_PAUSE_SECONDS = 1.0, 2.0


class EmbeddedQueue(Queue):
    name = "embedded"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        reuse = Reuse(settings.reuse)
        self._slots: list[Slot] = [
            ProgramSlot(settings.sandbox, settings.secret_files, settings.nice, reuse)
            for _ in range(settings.slots)
        ]
        self._slots.append(TextSlot())
        self._chunks = {lane: queue.SimpleQueue[list[QueuedJob]]() for lane in LANES}
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        """Returns once every slot has passed its self-test. Raises SelfTestFailed."""
        starts = [Future[None]() for _ in self._slots]
        for slot, started in zip(self._slots, starts, strict=True):
            thread = threading.Thread(target=self._work, args=(slot, started), daemon=True)
            thread.start()
            self._threads.append(thread)
        for started in as_completed(starts):
            started.result()

    def close(self) -> None:
        self._closing.set()
        for slot in self._slots:
            slot.interrupt()
            self._chunks[slot.status.lane].put([])
        for thread in self._threads:
            thread.join()

    def submit(self, lane: Lane, jobs: list[QueuedJob]) -> None:
        for start in range(0, len(jobs), CHUNK_JOBS[lane]):
            self._chunks[lane].put(jobs[start : start + CHUNK_JOBS[lane]])

    def health(self) -> Health:
        return Health(
            slots=[slot.status for slot in self._slots if slot.status.ready],
            depth={lane: chunks.qsize() for lane, chunks in self._chunks.items()},
            events=sum((slot.events.copy() for slot in self._slots), Counter[str]()),
            outage=STOPPING if self._closing.is_set() else None,
        )

    def _work(self, slot: Slot, started: Future[None]) -> None:
        try:
            slot.mend()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(None)
        try:
            while not self._closing.is_set():
                self._take_a_turn(slot)
        finally:
            slot.close()

    def _take_a_turn(self, slot: Slot) -> None:
        try:
            slot.mend()
            chunk = self._chunks[slot.status.lane].get(timeout=_IDLE_CHECK_SECONDS)
        except queue.Empty:
            return
        except (SelfTestFailed, OSError) as failure:
            if not self._closing.wait(_RESTART_PAUSE_SECONDS):
                log.error("a slot cannot restart", extra={"trouble": str(failure)})
            return
        self.on_results([_score(slot, queued) for queued in chunk])
        self.advanced_at[slot.status.lane] = time.monotonic()


def _score(slot: Slot, queued: QueuedJob) -> JobResult:
    references = {reference.digest: reference for reference in queued.references}
    try:
        return JobResult(
            queued.key,
            slot.run(load_job(queued.job), references.__getitem__, queued.caller).model_dump_json(),
        )
    except Fault as fault:
        return JobResult(queued.key, None, str(fault))
    except Exception:
        log.exception("scoring failed", extra={"job": queued.key})
        return JobResult(queued.key, None, SCORING_FAILED)
