"""The queue that needs no Redis: a thread for each slot, in this process."""

import logging
import threading
import time
from collections import Counter
from concurrent.futures import Future, as_completed

from gaugeblock_service.queues.base import CHUNK_JOBS, STOPPING, Health, JobResult, Queue, QueuedJob
from gaugeblock_service.queues.memory_lines import MemoryLines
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
        self._lines = {lane: MemoryLines(settings.weights, CHUNK_JOBS[lane]) for lane in LANES}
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
            self._lines[slot.status.lane].close()
        for thread in self._threads:
            thread.join()

    def submit(self, lane: Lane, jobs: list[QueuedJob]) -> None:
        self._lines[lane].add(jobs)

    def withdraw(self, lane: Lane, caller: str, keys: list[str]) -> None:
        self._lines[lane].remove(caller, keys)

    def health(self) -> Health:
        usage = {lane: lines.usage() for lane, lines in self._lines.items()}
        return Health(
            slots=[slot.status for slot in self._slots if slot.status.ready],
            depth={lane: sum(own.queued for own in usage[lane].values()) for lane in LANES},
            events=sum((slot.events.copy() for slot in self._slots), Counter[str]()),
            outage=STOPPING if self._closing.is_set() else None,
            usage=usage,
        )

    def _work(self, slot: Slot, started: Future[None]) -> None:
        try:
            slot.mend()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(None)
        try:
            last = None
            while not self._closing.is_set():
                last = self._take_a_turn(slot, last)
        finally:
            slot.close()

    def _take_a_turn(self, slot: Slot, last: str | None) -> str | None:
        """Takes and returns the caller that the slot served last."""
        lines = self._lines[slot.status.lane]
        try:
            slot.mend()
        except (SelfTestFailed, OSError) as failure:
            if not self._closing.wait(_RESTART_PAUSE_SECONDS):
                log.error("a slot cannot restart", extra={"trouble": str(failure)})
            return None
        if not (taken := lines.take(last if slot.status.reuse else None, _IDLE_CHECK_SECONDS)):
            return last
        results = [_score(slot, queued) for queued in taken.jobs]
        # First, or a caller who asks again at once could join a job that has finished.
        lines.finish(taken)
        self.on_results(results)
        self.advanced_at[slot.status.lane] = time.monotonic()
        return taken.caller


def _score(slot: Slot, queued: QueuedJob) -> JobResult:
    references = {reference.digest: reference for reference in queued.references}
    try:
        return JobResult(
            queued.key,
            slot.run(load_job(queued.job), references.__getitem__, queued.caller).model_dump_json(),
        )
    except Fault as fault:
        broken = str(fault) == STOPPING or not slot.status.ready
        return JobResult(queued.key, None, str(fault), outage=broken)
    except Exception:
        log.exception("scoring failed", extra={"job": queued.key})
        return JobResult(queued.key, None, SCORING_FAILED)
